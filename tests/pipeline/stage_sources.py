"""Keeps each stage's source files in dvc.yaml equal to what the stage imports. `make deps` runs this."""

import re
from pathlib import Path

import grimp

ROOT = Path(__file__).resolve().parents[2]
# Classes that YAML files name are imported by name, where no import graph sees them.
NAMED_IN = {"resample": ["remedy"], "train": ["model", "remedy"], "champion": ["model", "remedy"]}
TEMPLATES = "src/evenhand/report/templates"


def named_modules(groups):
    text = "".join(file.read_text("utf-8") for group in groups for file in (ROOT / "conf" / group).glob("*.yaml"))
    return set(re.findall(r"_target_: (evenhand[\w.]*)\.\w+", text))


def whole_folders(files):
    """Names a folder in place of its files where that says the same; DVC's time grows with the list."""
    for folder in sorted({Path(file).parent for file in files}):
        inside = {file.relative_to(ROOT).as_posix() for file in (ROOT / folder).rglob("*.py")}
        if inside - {f"{folder.as_posix()}/__init__.py"} <= set(files):
            files = [*(file for file in files if file not in inside), folder.as_posix()]
    return files


def sources(graph, stage):
    entries = {f"evenhand.stages.{stage}", *named_modules(NAMED_IN.get(stage, []))} & graph.modules
    if stage == "track":
        entries.add("evenhand.runtime.tracking.program")  # started as a program
    modules = entries.union(*(graph.find_upstream_modules(entry) for entry in entries))
    paths = ["src/" + module.replace(".", "/") for module in modules]
    files = [f"{path}/__init__.py" if (ROOT / path).is_dir() else f"{path}.py" for path in paths]
    return sorted(whole_folders(files) + ([TEMPLATES] if stage == "report" and (ROOT / TEMPLATES).is_dir() else []))


def expected_pipeline():
    graph = grimp.build_graph("evenhand", cache_dir=None, exclude_type_checking_imports=True)

    def with_sources(match):
        return match.group() + "".join(f"      - {path}\n" for path in sources(graph, match["stage"]))

    text = re.sub(r"^ *- src/.*\n", "", (ROOT / "dvc.yaml").read_text("utf-8"), flags=re.MULTILINE)
    return re.sub(r"^      - data/settings/(?P<stage>\w+)\.yaml\n", with_sources, text, flags=re.MULTILINE)


if __name__ == "__main__":
    (ROOT / "dvc.yaml").write_text(expected_pipeline(), encoding="utf-8", newline="\n")
