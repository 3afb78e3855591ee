# SPDX-License-Identifier: MIT
"""Control and labels in a GL program. A dispatch of so many groups is the unit of work."""
import harness
import tap
from script_case import ScriptCase

SCENES = harness.BUILD / "tests/gl/gl_scenes_linked"

TWO = ("dispatch:1 begin dispatch:2 flush dispatch:4 end dispatch:8 begin dispatch:16 end "
       "dispatch:32")
LABELS = ("dispatch:1 push:a dispatch:2 push:b dispatch:4 pop swap dispatch:8 pop dispatch:16 "
          "push:a dispatch:32 pop dispatch:64")


class Gl(ScriptCase):
    def scenes(self, options, steps):
        return self.record(f"--force {options}", f"egl link {steps}", program=SCENES)

    def expect(self, options, steps, *shares):
        """The files hold these multiples of what one group gives."""
        self.assert_clean(self.scenes("", "dispatch:1"))
        unit = self.groups()

        self.assert_clean(self.scenes(options, steps))
        self.assert_messages(*["wrote"] * len(shares))
        names = ["out.gpuprof", "out-2.gpuprof"][:len(shares)]
        self.assertEqual([self.groups(name) / unit for name in names], list(shares))

    def test_two_captures(self):
        self.expect("--control", TWO, 6, 16)

    def test_the_default_capture_gives_way(self):
        self.expect("", TWO, 6, 16)

    def test_before_the_first_work(self):
        self.expect("", "begin dispatch:2 end dispatch:4", 2)

    def test_a_debug_group(self):
        self.expect("--label a", LABELS, 46)

    def test_a_debug_group_that_never_appears(self):
        self.assertEqual(self.scenes("--label c", LABELS).status, 1)
        self.assert_messages('the program used "a", "b"')


class GlOnIntel(Gl):
    chip = "tgl"


if __name__ == "__main__":
    tap.main()
