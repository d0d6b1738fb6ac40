"""oci_image.py ROOT ARCHIVE NAME PROGRAM [ARGUMENT...] makes a container image of the folder ROOT.

The archive has the OCI layout, and the manifest that Docker before version 25 needs too.
"""

import hashlib
import io
import json
import os
import sys
import tarfile
from pathlib import Path
from typing import Any

MEDIA = "application/vnd.oci.image"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry


def make_image(root: Path, archive: Path, name: str, entrypoint: list[str]) -> None:
    files: dict[str, bytes] = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def add_blob(kind: str, content: bytes) -> dict[str, Any]:
        digest = hashlib.sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"mediaType": f"{MEDIA}.{kind}", "digest": f"sha256:{digest}", "size": len(content)}

    def path_of(blob: dict[str, Any]) -> str:
        return f"blobs/{blob['digest']}".replace(":", "/")

    tree = io.BytesIO()
    with tarfile.open(fileobj=tree, mode="w") as packed:
        for child in sorted(root.iterdir()):
            packed.add(child, child.name, filter=owned_by_root)
    layer = add_blob("layer.v1.tar", tree.getvalue())
    config = add_blob("config.v1+json", json.dumps({
        "os": "linux", "architecture": ARCHITECTURES[os.uname().machine],
        "config": {"Entrypoint": entrypoint, "Env": [f"PATH={Path(entrypoint[0]).parent}"]},
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}}).encode())
    manifest = add_blob("manifest.v1+json", json.dumps({
        "schemaVersion": 2, "mediaType": f"{MEDIA}.manifest.v1+json", "config": config,
        "layers": [layer]}).encode())
    manifest["annotations"] = {"io.containerd.image.name": name,
                               "org.opencontainers.image.ref.name": name}
    files["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [manifest]}).encode()
    files["manifest.json"] = json.dumps([
        {"Config": path_of(config), "RepoTags": [name], "Layers": [path_of(layer)]}]).encode()

    with tarfile.open(archive, "w") as image:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            image.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    make_image(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:])
