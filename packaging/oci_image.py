"""oci_image.py ARCHIVE VERSION TARBALL... makes one container image of each architecture's tarball.

The archive has the OCI layout. For one architecture it also has the manifest that Docker before
version 25 needs.
"""

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path
from typing import Any

MEDIA = "application/vnd.oci.image"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
PREFIX = "usr/local"

Blob = dict[str, Any]


def layer_of(tarball: Path) -> bytes:
    """The tarball's files under the prefix, as in the image of deploy/Containerfile."""
    layer = io.BytesIO()
    with tarfile.open(tarball) as source, tarfile.open(fileobj=layer, mode="w") as packed:
        files = {Path(PREFIX, *Path(entry.name).parts[1:]): entry for entry in source}
        lock_folder = Path("run/pmu-exporter")
        folders = {lock_folder,
                   *(folder for path in [*files, lock_folder] for folder in path.parents)}
        for folder in sorted(folders - {Path()}):
            entry = tarfile.TarInfo(str(folder))
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            packed.addfile(entry)
        for path, original in files.items():
            entry = tarfile.TarInfo(str(path))
            entry.size, entry.mode = original.size, original.mode
            packed.addfile(entry, source.extractfile(original))
    return layer.getvalue()


def path_of(blob: Blob) -> str:
    return f"blobs/{blob['digest']}".replace(":", "/")


def make_image(archive: Path, name: str, tarballs: list[Path]) -> None:
    files: dict[str, bytes] = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def add_blob(kind: str, content: bytes) -> Blob:
        digest = hashlib.sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"mediaType": f"{MEDIA}.{kind}", "digest": f"sha256:{digest}", "size": len(content)}

    def add_document(kind: str, **fields: Any) -> Blob:
        return add_blob(kind, json.dumps(
            {"schemaVersion": 2, "mediaType": f"{MEDIA}.{kind}", **fields}).encode())

    manifests = []
    for tarball in tarballs:
        machine = tarball.name.removesuffix(".tar.gz").rpartition("-")[2]
        platform = {"os": "linux", "architecture": ARCHITECTURES[machine]}
        layer = add_blob("layer.v1.tar", layer_of(tarball))
        config = add_blob("config.v1+json", json.dumps({
            **platform,
            "config": {"Entrypoint": [f"/{PREFIX}/bin/pmu-exporter"],
                       "Env": [f"PATH=/{PREFIX}/bin"]},
            "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}}).encode())
        manifests.append(add_document("manifest.v1+json", config=config, layers=[layer]) |
                         {"platform": platform})
    if len(tarballs) == 1:
        top = manifests[0]
        files["manifest.json"] = json.dumps([
            {"Config": path_of(config), "RepoTags": [name], "Layers": [path_of(layer)]}]).encode()
    else:
        top = add_document("index.v1+json", manifests=manifests)
    top["annotations"] = {"io.containerd.image.name": name,
                          "org.opencontainers.image.ref.name": name}
    files["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [top]}).encode()

    with tarfile.open(archive, "w") as image:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            image.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    make_image(Path(sys.argv[1]), f"localhost/pmu-exporter:{sys.argv[2]}",
               [Path(name) for name in sys.argv[3:]])
