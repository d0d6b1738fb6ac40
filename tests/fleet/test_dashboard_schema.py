"""The dashboards have the shapes that Grafana publishes in the npm package @grafana/schema."""

import functools
import json

import jsonschema
import pytest

from fleet.tools import output
from harness import ROOT

MODULES = ROOT / "build/tools/npm/node_modules"
TYPES = MODULES / "@grafana/schema/dist"
DASHBOARDS = sorted((ROOT / "deploy/grafana/dashboards").iterdir())


@functools.cache
def schema(file, name):
    if not TYPES.exists():
        pytest.skip("./test fleet installs @grafana/schema")
    return json.loads(output(str(MODULES / ".bin/typescript-json-schema"), "--required",
                             "--ignoreErrors", str(file), name))


def without_required(value):
    """Grafana fills in the options that a panel leaves out."""
    if isinstance(value, dict):
        return {key: without_required(each) for key, each in value.items() if key != "required"}
    return list(map(without_required, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("file", DASHBOARDS, ids=lambda file: file.stem)
def test_a_dashboard_and_its_panels_fit_the_schema(file):
    dashboard = json.loads(file.read_text())
    jsonschema.validate(dashboard, schema(TYPES / "esm/index.d.ts", "Dashboard"))
    for panel in dashboard["panels"]:
        if panel["type"] == "row":
            continue
        [types] = TYPES.glob(f"esm/raw/composable/{panel['type']}/panelcfg/x/*.d.ts")
        options = without_required(schema(types, "Options"))
        assert set(panel["options"]) <= set(options["properties"])
        jsonschema.validate(panel["options"], options)
        if custom := panel["fieldConfig"]["defaults"].get("custom"):
            jsonschema.validate(custom, without_required(schema(types, "FieldConfig")))


def test_the_schema_refuses_a_wrong_value():
    dashboard = json.loads(DASHBOARDS[0].read_text()) | {"graphTooltip": "shared"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(dashboard, schema(TYPES / "esm/index.d.ts", "Dashboard"))
