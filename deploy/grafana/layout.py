"""Turns short descriptions of panels into Grafana's dashboard JSON."""

import json
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

DATA_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
GRID_WIDTH = 24
HEIGHTS = {"stat": 4, "timeseries": 8, "bargauge": 8, "xychart": 8}
SHARE = "percentunit"
LEGEND = {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []}


@dataclass
class Panel:
    title: str
    unit: str
    reading: str  # How to read it.
    queries: dict[str, str]  # By legend.
    kind: str = "timeseries"  # A stat and a bargauge show only the present value.
    stacked: bool = False
    link: str = ""  # The uid of a dashboard to open for the node that is clicked.
    if_empty: str = "Not measured"  # It names the switch that fills the panel, if there is one.


# The queries of a roofline, by legend.
INTENSITY, FLOPS, ROOF_X, ROOF = "FLOPs a byte", "FLOP/s", "Any FLOPs a byte", "Memory peak"


def roofline(title: str, reading: str, flops: str, traffic: str, peak: str,
             if_empty: str) -> Panel:
    """Each moment is a point. The roof is a sweep from 0.01 to 100 over the time range."""
    sweep = "vector(10 ^ (4 * (time() - ${__from:date:seconds}) / $__range_s - 2))"
    return Panel(title, "flops", reading,
                 {INTENSITY: f"{flops} / ({traffic})", FLOPS: flops,
                  ROOF_X: f"{sweep} and on () {flops}",
                  ROOF: f"{sweep} * {peak} and on () {flops}"}, "xychart", if_empty=if_empty)


def by_name(name: str) -> Json:
    return {"id": "byName", "options": name}


def roofline_json(defaults: Json) -> Json:
    del defaults["min"]
    defaults["custom"] = {"show": "points", "scaleDistribution": {"type": "log", "log": 10}}
    series = [{"name": {"fixed": y}, "frame": {"matcher": {"id": "byIndex", "options": 0}},
               "x": {"matcher": by_name(x)}, "y": {"matcher": by_name(y)}}
              for x, y in [(INTENSITY, FLOPS), (ROOF_X, ROOF)]]
    overrides = [{"matcher": by_name(name), "properties": [{"id": key, "value": value}]}
                 for name, key, value in [(INTENSITY, "unit", "none"), (ROOF_X, "unit", "none"),
                                          (ROOF, "custom.show", "lines")]]
    # Without the version, Grafana takes the options for those of the panel's first form.
    return {"pluginVersion": "12.0.2",
            "options": {"mapping": "manual", "series": series, "legend": LEGEND,
                        "tooltip": {"mode": "single", "sort": "none"}},
            "fieldConfig": {"defaults": defaults, "overrides": overrides},
            "transformations": [{"id": "joinByField", "options": {"mode": "outer"}}]}


def panel_json(panel: Panel) -> Json:
    instant = panel.kind in ("stat", "bargauge")
    defaults: Json = {"unit": panel.unit, "min": 0, "noValue": panel.if_empty,
                      "color": {"mode": "palette-classic"}}
    if panel.unit == SHARE:
        defaults["max"] = 1
    if panel.link:
        defaults["links"] = [{"title": "Open the node", "url": (
            f"/d/{panel.link}?${{datasource:queryparam}}&${{job:queryparam}}&${{__url_time_range}}"
            "&var-instance=${__field.labels.instance}")}]

    options: Json
    if instant:
        defaults["color"] = {"mode": "fixed", "fixedColor": "blue"}
        options = {"reduceOptions": {"calcs": ["last"]}}
        if panel.kind == "bargauge":
            # Without it, a lone bar has no name.
            defaults["displayName"] = next(iter(panel.queries)).replace(
                "{{", "${__field.labels.").replace("}}", "}")
            options |= {"orientation": "horizontal", "displayMode": "basic"}
    else:
        # A gap is something that was not measured, and must stay a gap.
        defaults["custom"] = {"spanNulls": False, "fillOpacity": 60 if panel.stacked else 8,
                              "stacking": {"mode": "normal" if panel.stacked else "none"}}
        options = {"legend": LEGEND, "tooltip": {"mode": "multi", "sort": "desc"}}

    return {"title": panel.title, "type": panel.kind, "description": panel.reading,
            "datasource": DATA_SOURCE, "options": options,
            "fieldConfig": {"defaults": defaults, "overrides": []},
            **(roofline_json(defaults) if panel.kind == "xychart" else {}),
            "targets": [{"refId": chr(ord("A") + i), "datasource": DATA_SOURCE, "expr": query,
                         "legendFormat": legend, "instant": instant, "range": not instant}
                        for i, (legend, query) in enumerate(panel.queries.items())]}


def lay_out(sections: dict[str, list[list[Panel]]]) -> list[Json]:
    """Each section has a title and lines of panels, which share the line's width."""
    placed: list[Json] = []

    def place(content: Json, x: int, y: int, width: int, height: int) -> None:
        placed.append({"id": len(placed) + 1, **content,
                       "gridPos": {"x": x, "y": y, "w": width, "h": height}})

    top = 0
    for title, lines in sections.items():
        place({"title": title, "type": "row", "collapsed": False, "panels": []},
              0, top, GRID_WIDTH, 1)
        top += 1
        for line in lines:
            width, height = GRID_WIDTH // len(line), max(HEIGHTS[panel.kind] for panel in line)
            for i, panel in enumerate(line):
                place(panel_json(panel), i * width, top, width, height)
            top += height
    return placed


def dashboard(uid: str, title: str, variables: dict[str, str],
              sections: dict[str, list[list[Panel]]], optional: tuple[str, ...] = (),
              links_to_live_page: bool = False) -> str:
    """`variables` gives, for each label that the user chooses, the series that have its values.

    Those that are `optional` start at All, which also matches series without the label.
    """
    everything = {"includeAll": True, "allValue": ".*",
                  "current": {"text": "All", "value": "$__all"}}
    choices: list[Json] = [
               {"name": "datasource", "label": "Data source", "type": "datasource",
                "query": "prometheus"},
               *({"name": label, "label": label.replace("_", " ").title(), "type": "query",
                  "refresh": 2, "sort": 1, "datasource": DATA_SOURCE,
                  "query": f"label_values({series}, {label})",
                  **(everything if label in optional else {})}
                 for label, series in variables.items())]
    link = {"icon": "external link", "tooltip": "", "asDropdown": False, "keepTime": False}
    links = [link | {"type": "dashboards", "title": "Dashboards", "tags": ["pmu-exporter"],
                     "includeVars": True, "keepTime": True, "targetBlank": False}]
    if links_to_live_page:
        # The instance is a node's name alone under the chart's PodMonitor.
        choices.append({"name": "host", "type": "query", "hide": 2, "refresh": 2,
                        "datasource": DATA_SOURCE, "regex": "/(.+?)(?::[0-9]+)?$/",
                        "query": 'label_values(up{instance="$instance"}, instance)'})
        choices.append({"name": "port", "label": "Live page's port", "type": "textbox",
                        "query": "10768"})
        links.append(link | {"type": "link", "title": "This time, second by second", "tags": [],
                             "includeVars": False, "targetBlank": True,
                             "url": "http://${host:raw}:$port/?from=${__from}&to=${__to}"})
    head = {"uid": uid, "title": f"Hardware counters / {title}", "tags": ["pmu-exporter"],
            "schemaVersion": 39, "graphTooltip": 1, "refresh": "1m",
            "time": {"from": "now-1h", "to": "now"}, "templating": {"list": choices},
            "links": links}
    # A panel a line, so that a diff shows which panels changed.
    fields = "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in head.items())
    panels = ",\n".join(f"    {json.dumps(panel)}" for panel in lay_out(sections))
    return f'{{\n{fields}  "panels": [\n{panels}\n  ]\n}}\n'
