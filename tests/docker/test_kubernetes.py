"""No cluster runs here. The manifest is checked against Kubernetes' own schema, and against the image."""

from pathlib import Path

import kubernetes_validate
import pytest
import yaml

DOCKER = Path(__file__).parents[2] / "docker"
SERVICE, STATEFUL_SET = yaml.safe_load_all((DOCKER / "kubernetes.yaml").read_text())


@pytest.mark.parametrize("version", ["1.28", "1.37"])
def test_the_manifest_fits_the_schema(version):
    for resource in SERVICE, STATEFUL_SET:
        kubernetes_validate.validate(resource, version, strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(SERVICE | {"spec": {"clusterIp": "None"}}, version, strict=True)


def test_each_pod_has_a_volume_and_uses_what_the_image_has():
    spec = STATEFUL_SET["spec"]
    pod = spec["template"]["spec"]
    (container,), (claim,) = pod["containers"], spec["volumeClaimTemplates"]
    (mount,) = container["volumeMounts"]
    assert mount["name"] == claim["metadata"]["name"]
    assert (
        SERVICE["spec"]["selector"]
        == spec["selector"]["matchLabels"]
        == spec["template"]["metadata"]["labels"]
    )

    image, entry_point = (DOCKER / "Dockerfile").read_text(), (DOCKER / "entrypoint.sh").read_text()
    assert f"VOLUME {mount['mountPath']}\n" in image
    assert f"--uid {pod['securityContext']['runAsUser']} " in image
    assert f'CMD ["{container["readinessProbe"]["exec"]["command"][0]}"]' in image
    assert all(item["name"] in entry_point for item in container["env"] if "value" in item)
