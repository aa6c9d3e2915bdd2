"""Lets `python -m logic` run the `kanlog` command."""

from logic.cli.main import main

if __name__ == "__main__":
    main(prog_name="kanlog")
