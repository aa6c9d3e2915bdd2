"""Questions about a study, one a module. Each returns data and prints nothing."""
