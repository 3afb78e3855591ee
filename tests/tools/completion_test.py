# SPDX-License-Identifier: MIT
"""Completion, with the Tab key in an interactive bash."""
import json
import os
import pty
import re
import select
import shlex
import subprocess

import harness
import tap
from tools import command

FRAMEWORK = "/usr/share/bash-completion/bash_completion"
SCRIPT = harness.SOURCE / "src/tools/help/gpuprof.bash"

# Ctrl-T shows the line as it stands and empties it. Ctrl-O first inserts every choice.
STARTUP = rf"""
PS1= HISTFILE=
. {FRAMEWORK}
. {shlex.quote(str(SCRIPT))}
show() {{ printf '<<%s>>\n' "$READLINE_LINE"; READLINE_LINE=; }}
bind -x '"\C-t": show'
bind '"\C-o": insert-completions'
complete -W '--level=easy --windowed' game
"""


class Completion(command.TestCase):
    def setUp(self):
        super().setUp()
        if not os.path.exists(FRAMEWORK):
            self.skipTest("bash-completion is not installed")
        (self.folder / ".startup").write_text(STARTUP)
        env = {**harness.environment(radv=None), "HOME": str(self.folder), "TERM": "dumb",
               "INPUTRC": "/dev/null", "BASH_COMPLETION_COMPAT_DIR": "/nonexistent",
               "PATH": f"{command.GPUPROF.parent}:{os.defpath}"}

        self.terminal, other_end = pty.openpty()
        subprocess.run(["stty", "-icanon", "-iexten", "-echo"], stdin=other_end, check=True)
        shell = subprocess.Popen(["bash", "--rcfile", ".startup", "-i"], cwd=self.folder, env=env,
                                 stdin=other_end, stdout=other_end, stderr=other_end,
                                 start_new_session=True)
        os.close(other_end)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)

    def type(self, keys):
        os.write(self.terminal, f"gpuprof {keys}\x14".encode())
        screen = b""
        while not (shown := re.search(rb"<<gpuprof (.*)>>", screen)):
            self.assertTrue(select.select([self.terminal], [], [], harness.TIMEOUT_S)[0], screen)
            screen += os.read(self.terminal, 65536)
        return shown[1].decode()

    def choices(self, line):
        """The line ends with a space, or with the start of a word."""
        return set(shlex.split(self.type(line + "\x0f"))[line.count(" "):])

    def assert_tabs(self, *cases):
        """A | stands where Tab is pressed, and the shell must add what follows it."""
        for case in cases:
            typed, added = case.split("|")
            self.assertEqual(self.type(typed + "\t"), typed + added)

    def test_every_command_and_flag(self):
        commands = json.loads(self.gpuprof("--describe").stdout)["commands"]
        names = {entry["name"] for entry in commands}
        self.assertEqual(self.choices(""), names | {"help"})
        self.assertEqual(self.choices("help "), names)
        for name in names:
            flags = re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", self.gpuprof(name, "-h").stdout)
            self.assertEqual(self.choices(f"{name} --"), set(flags))

    def test_the_choices_are_those_that_a_refusal_lists(self):
        for line in ("report a --view", "report a --format", "report a --per", "report a --by",
                     "record --per", "record --sim", "record --pc-sampling", "plan --queue",
                     "counters --chip", "sim", "report a --input-format"):
            refusal = self.gpuprof(*line.split(), "?", status=2).stderr.strip()
            listed = re.split(r" are | is not ", refusal)[-1].split(";")[0]
            self.assertEqual(self.choices(line + " "), set(re.split(", | or | and ", listed)), line)

    def test_values(self):
        self.assert_tabs("rep|ort ", "--v|ersion ", "report --vi|ew ", "report --view=hot|spots ",
                         "report a --raw --format j|son ", "report --view 'hot|spots' ",
                         "record --sim=navi21-h|arvested ", "record --frames |",
                         "sim vang|ogh ", "sim tgl |-- ", "frobnicate --|")

    def test_checks_of_the_selftest(self):
        rows = json.loads(self.gpuprof("selftest", "--list", "--format", "json").stdout)
        checks = {row["check"] for row in rows}
        self.assertEqual(self.choices("selftest --only "), {name.split(".")[0] for name in checks})
        self.assertEqual(self.choices("selftest --skip time."),
                         {name for name in checks if name.startswith("time.")})
        self.assert_tabs("selftest --only tr|ace", "selftest --skip=gl,trace.wa|ves")

    def test_counters_are_those_of_the_chip(self):
        self.write(b"Mine = 2 * Waves\n", "my counters")
        self.assert_tabs("plan --chip navi21 -c overv|iew",
                         "plan --chip=navi21 --counters=Waves,L2CacheMissC|ount",
                         "record --sim navi21 -c GL2C:0x3@5,overv|iew",
                         "record --sim tgl -c Bas|ic", "record --sim tgl -c overv|",
                         "plan --chip navi21 --counter-file ~/my\\ counters -c Waves,Min|e",
                         "plan --chip voodoo -c overv|")
        self.assertEqual(self.type("plan --chip navi21 -c l2cachemissc\t"),
                         "plan --chip navi21 -c L2CacheMissCount")

    def test_names_stay_text(self):
        names = ["Zplain", "Zé", "Z spaced (1)", "Z;id", "Z$(id)", "Z`id`", "Z'q", "Z\x9b", "Z,Zb"]
        self.write("".join(f'"{name}" = Waves\n' for name in names).encode(), "mine")
        line = "plan --chip navi21 --counter-file mine -c "
        self.assertEqual(self.choices(line + "Z"), {"Zplain", "Zé"})
        self.assert_tabs(line + "'Z s|paced (1)'")
        quoted = self.gpuprof("--complete", *line.split(), '"Z').stdout.splitlines()
        self.assertEqual(set(quoted), {"list", "Zplain", "Zé", "Z spaced (1)", "Z;id"})

    def test_counters_are_those_of_the_capture(self):
        (self.folder / "my cube.gpuprof").symlink_to(harness.SOURCE / "tests/files/traced.gpuprof")
        os.mkfifo(self.folder / "pipe")
        self.assert_tabs("report 'my cube.gpuprof' -c L2CacheMissC|ount",
                         "report pipe -c Nothing|")

    def test_files_by_extension(self):
        for name in ("my cube.gpuprof", "a.rgp", "b.ATT", "c.pftrace", "notes.txt", "x:y.record"):
            self.write(b"", name)
        (self.folder / "old runs").mkdir()
        self.assertEqual(self.choices("report "),
                         {"my cube.gpuprof", "a.rgp", "b.ATT", "x:y.record", "old runs"})
        self.assert_tabs("report my|\\ cube.gpuprof ", "report my\\ c|ube.gpuprof ",
                         'report "my c|ube.gpuprof" ', "report x:|y.record ", "report n|",
                         "export a.rgp -o c|.pftrace ", "export a.rgp --output=c|.pftrace ",
                         "record --output=my|\\ cube.gpuprof ", "record -o c|",
                         "plan --counter-file n|otes.txt ", "doctor --metrics |old\\ runs/")

    def test_a_program_gets_its_own_completion(self):
        self.assert_tabs("record -- gpupr|of ", "record --trace gpupr|of ",
                         "record --sim=tgl -c GL2C:0x3 -- game --w|indowed ",
                         "record --pc-sampling-beta-enabled true -- game --w|indowed ",
                         "sim tgl -- gpuprof doctor --format=j|son ", "sim tgl game --w|indowed ")


if __name__ == "__main__":
    tap.main()
