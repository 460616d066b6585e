"""Copy the review page's third-party files, unmodified, from their npm packages: python scripts/vendor.py"""

import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

VENDOR = Path(__file__).resolve().parent.parent / "prov_memory" / "server" / "static" / "vendor"
PACKAGES = {
    "codemirror": ("codemirror@5.65.21", "lib/codemirror.js", "lib/codemirror.css", "mode/sparql/sparql.js"),
    "dagre": ("@dagrejs/dagre@1.1.5", "dist/dagre.min.js"),
    "inter": ("@fontsource-variable/inter@5.3.2", "files/inter-latin-wght-normal.woff2"),
    "source-serif": ("@fontsource-variable/source-serif-4@5.3.2", "files/source-serif-4-latin-wght-normal.woff2"),
}


def copy(package: str, files: list[str], target: Path) -> None:
    """Replace `target` with those files of the package, and its licence."""
    with TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            contents = {Path(name).name: archive.extractfile(f"package/{name}").read() for name in (*files, "LICENSE")}
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for name, content in contents.items():
        (target / name).write_bytes(content)


if __name__ == "__main__":
    for name, (package, *files) in PACKAGES.items():
        copy(package, files, VENDOR / name)
