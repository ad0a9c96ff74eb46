"""Hydra plug-ins in the manner of Optuna's sweeper and of a cluster's launcher."""

import subprocess
import sys
from pathlib import Path

import cloudpickle
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.core.utils import run_job
from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper

# The job's process is no descendant of the sweep's, and sees no process with the sweep's number.
FAR_AWAY = """
import os, pickle, sys, psutil

sweep, near = os.getppid(), psutil.Process.__init__
if os.fork():
    os._exit(0)

def far(self, pid=None):
    if pid == sweep:
        raise psutil.NoSuchProcess(pid)
    near(self, pid)

psutil.Process.__init__ = far
sys.stdout, results = sys.stderr, sys.stdout.buffer
pickle.dump(pickle.load(sys.stdin.buffer)(), results)
"""


class Ends(Sweeper):
    """Tries both ends of an interval, and notes the scores that it is given."""

    def __init__(self, direction):
        self.direction = direction

    def setup(self, *, hydra_context, task_function, config):
        self.folder = Path(config.hydra.sweep.dir)
        self.launcher = Plugins.instance().instantiate_launcher(hydra_context, task_function, config)

    def sweep(self, arguments):
        (searched,) = [each for each in OverridesParser.create().parse_overrides(arguments) if each.is_interval_sweep()]
        fixed = [argument for argument in arguments if argument != searched.input_line]
        ends = searched.value().start, searched.value().end
        scores = self.launcher.launch([[*fixed, f"{searched.get_key_element()}={end}"] for end in ends], 0)
        told = {"direction": self.direction, "scores": scores}
        (self.folder / "optimization_results.yaml").write_text(yaml.safe_dump(told), encoding="utf-8")


class Far(Launcher):
    def setup(self, *, hydra_context, task_function, config):
        self.context, self.task, self.config = hydra_context, task_function, config

    def launch(self, job_overrides, initial_job_idx):
        configs = [self.context.config_loader.load_sweep_config(self.config, list(job)) for job in job_overrides]
        state = Singleton.get_state()

        def jobs():
            Singleton.set_state(state)
            for number, config in enumerate(configs):
                config.hydra.job.num = number
                yield run_job(self.task, config, "hydra.sweep.dir", "hydra.sweep.subdir", self.context).return_value

        work = cloudpickle.dumps(lambda: list(jobs()))
        return cloudpickle.loads(subprocess.check_output([sys.executable, "-c", FAR_AWAY], input=work))


ConfigStore.instance().store("ends", {"_target_": f"{__name__}.Ends", "direction": "minimize"}, "hydra/sweeper")
ConfigStore.instance().store("far", {"_target_": f"{__name__}.Far"}, "hydra/launcher")
