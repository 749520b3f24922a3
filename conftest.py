"""Make nbval run a lesson as a learner's Jupyter does, and keep every test to one thread."""

import os
import shutil
import tempfile

import nbval.kernel
import nbval.plugin
from threadpoolctl import threadpool_limits

# The tests run in two processes, and numpy's threads would fight over the cores.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
threadpool_limits(1)  # In case a plug-in has imported numpy already.


class LearnersKernel(nbval.kernel.RunningKernel):
    def __init__(self, kernel_name, cwd=None, **options):
        # Lessons write files beside themselves, and read earlier lessons. Give them a copy.
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        shutil.copytree(cwd, self.folder.name, dirs_exist_ok=True)
        super().__init__(kernel_name, cwd=self.folder.name, **options)

    def execute_cell_input(self, cell_input, allow_stdin=None):
        # IPython looks in its history for the semicolon that hides a cell's last value, and
        # nbval turns history off. Every plot would then print an Axes that no learner sees.
        return self.kc.execute(cell_input, allow_stdin=allow_stdin, stop_on_error=False)

    def stop(self):
        super().stop()
        self.folder.cleanup()


nbval.plugin.RunningKernel = LearnersKernel
