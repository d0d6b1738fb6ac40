"""What packaging/release makes for both architectures."""

import json
import tarfile

import pytest

from fleet.tools import output
from harness import ROOT
from lab.guest import boot

RELEASE = ROOT / "build/packages"


def released(pattern):
    found = list(RELEASE.glob(pattern))
    assert len(found) == 1, f"packaging/release makes one {pattern}"
    return found[0]


def test_every_file_has_its_checksum():
    checked = output("sha256sum", "--check", "SHA256SUMS", cwd=RELEASE).splitlines()
    assert sorted(line.removesuffix(": OK") for line in checked) == sorted(
        file.name for file in RELEASE.iterdir() if file.name != "SHA256SUMS")


@pytest.mark.parametrize("debians, machine", [("amd64", "x86_64"), ("arm64", "aarch64")])
def test_each_package_names_its_architecture(debians, machine):
    deb = released(f"pmu-exporter_*_{debians}.deb")
    assert output("dpkg-deb", "--field", deb, "Architecture").strip() == debians
    assert "libyaml-cpp0.7" in output("dpkg-deb", "--field", deb, "Depends")
    output("lintian", "--fail-on=error", "--no-override", deb)
    assert output("rpm", "-qp", "--queryformat=%{ARCH}", released(f"*.{machine}.rpm")) == machine


def test_one_name_of_the_image_has_each_architectures_binary():
    with tarfile.open(released("*.oci.tar")) as image:
        def blob(descriptor):
            return image.extractfile("blobs/" + descriptor["digest"].replace(":", "/"))

        [top] = json.load(image.extractfile("index.json"))["manifests"]
        assert top["annotations"]["io.containerd.image.name"].startswith("localhost/pmu-exporter:")
        machines = {}
        for each in json.load(blob(top))["manifests"]:
            with tarfile.open(fileobj=blob(json.load(blob(each))["layers"][0])) as layer:
                elf = layer.extractfile("usr/local/bin/pmu-exporter").read(20)
            machines[each["platform"]["architecture"]] = elf[18]
    assert machines == {"amd64": 62, "arm64": 183}


def test_the_arm64_tarball_serves_on_an_arm64_kernel(tmp_path):
    with boot("grace", tmp_path) as guest:
        guest.run(f"tar -xf {released('*-aarch64.tar.gz')} -C /usr/local --strip-components=1")
        guest.binary = "/usr/local/bin/pmu-exporter"
        assert guest.run("uname -m") == "aarch64\n"
        with guest.daemon():
            span = guest.measure(5)
    assert span.rate("pmu_cpu_cycles_total") == pytest.approx(4e9, rel=0.03)
    assert span.last.reasons()["memory"] == "ok"
