"""`python -m prov_memory`."""

from prov_memory.cli import main

if __name__ == "__main__":
    main(prog_name="prov-memory")
