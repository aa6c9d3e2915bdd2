"""QVR source text: both surface forms give one syntax tree."""
