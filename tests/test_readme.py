import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]


def test_the_readmes_commands_run(tmp_path):
    setting_up, *using = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), flags=re.DOTALL)
    # `make test` would start this test again, so make only plans its work.
    plan = subprocess.check_output(setting_up.replace("make ", "make -n "), shell=True, cwd=ROOT, text=True)
    assert "dvc repro" in plan and "pytest" in plan
    clone = tmp_path / "clone"
    for folder in ("data/raw", "conf"):
        shutil.copytree(ROOT / folder, clone / folder)
    rows = (ROOT / "data/raw/yeast.csv").read_text("utf-8").splitlines(keepends=True)
    (clone / "data/raw/yeast.csv").write_text("".join(rows[::4]), "utf-8")  # the whole grid is still run, but sooner
    for file in ("params.yaml", "dvc.yaml"):
        shutil.copy(ROOT / file, clone)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", "".join(using)], cwd=clone, env=environment, check=True)
    assert len(pd.read_csv(clone / "results/predictions.csv")) == 1484 // 4
    assert (clone / "results/reports/report.html").is_file()
    board = pd.read_csv(tmp_path / "yeast/reports/leaderboard.csv")
    assert (board.model.nunique(), board.remedy.nunique()) == (18, 6) and "failed" not in set(board.status)


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), flags=re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
