# SPDX-License-Identifier: MIT
"""The words of our markers, against stock RADV's and those in traces from real gfx950 GPUs."""
import json
import lzma

import harness
import tap

DRIVER = harness.BUILD / "tests/trace/capture/trace_driver"
USERDATA_2, USERDATA_3 = 0x30d08, 0x30d0c

(BUFFER_BEGIN, BUFFER_END, CALL_BEGIN, CALL_END, WORK, WORK_LAUNCHED, BARRIER_BEGIN, BARRIER_END,
 BIND, LABEL_BEGIN, LABEL_END, LABEL_INSERT, ROC_ENABLE, CODE_LOAD, CODE_UNLOAD, REALTIME,
 AGENT_INFO) = range(17)

# By the low four bits: PACKET_TYPES_CDNA in tinygrad's tinygrad/renderer/amd/sqtt.py.
GFX9_TOKEN_SIZES = [2, 8, 8, 4, 2, 6, 2, 2, 2, 2, 2, 8, 6, 4, 8, 6]
GFX9_TOKEN_REG = 2


def marker(kind, code=0, buffer=0, index=0, id=0, address=0, size=0, groups=(0, 0, 0), text=""):
    return " ".join(map(str, [kind, code, buffer, index, id, address, size, *groups, text]))


def call(number, *markers):
    return [marker(CALL_BEGIN, number), *markers, marker(CALL_END, number)]


def command_buffer(number, device, flags, *markers):
    return [marker(BUFFER_BEGIN, flags, number, id=device), *markers,
            marker(BUFFER_END, 0, number, id=device)]


def is_userdata(line):
    return line.kind == "write" and line.offset in (USERDATA_2, USERDATA_3)


def marker_lines(lines):
    return [line for line in lines if is_userdata(line) or "THREAD_TRACE_MARKER" in line.words]


def words_of(lines):
    return [(line.offset, line.value) for line in lines if is_userdata(line)]


def read_real_words(path):
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    words, at = [], 8
    while at < len(data):
        kind = data[at] & 15
        token = int.from_bytes(data[at:at + GFX9_TOKEN_SIZES[kind]], "little")
        offset = (token >> 16 & 0xffff) * 4
        if kind == GFX9_TOKEN_REG and offset in (USERDATA_2, USERDATA_3):
            words.append((offset, token >> 32))
        at += GFX9_TOKEN_SIZES[kind]
    return words


def without_clocks(words):
    """Blanks the three words after each header of a real-time stamp."""
    stamps = [at for at, (offset, _) in enumerate(words) if offset == USERDATA_3]
    clocks = set(stamps) - set(stamps[::4])
    return [(offset, None if at in clocks else value) for at, (offset, value) in enumerate(words)]


class Markers(harness.TestCase):
    maxDiff = 4000

    def emit(self, chip, markers, queue="graphics"):
        result = self.run_on(chip, [DRIVER, queue, "none", 1 << 16, 1, *markers], radv=None,
                             trace=True)
        self.assert_clean(result)
        return marker_lines(harness.split_ibs(result.trace)[0])

    def values(self, *markers):
        return [value for _, value in words_of(self.emit("navi21", markers))]

    def test_rgp_markers_are_radvs(self):
        for radv in harness.DEBIAN_RADV, harness.SECOND_RADV:
            theirs = marker_lines(harness.read_trace(harness.reference(
                f"reference/amd/mesa-{radv}/navi21/radv-sqtt-markers.txt")))
            values = [value for _, value in words_of(theirs)]
            number, flags = (0, 15) if radv == harness.DEBIAN_RADV else (4, 7)

            # The device and the pipeline are named by a pointer and a hash of RADV's.
            device = values[1] | values[2] << 32
            bind = values.index(number << 8 | 0x8c)
            pipeline = values[bind + 1] | values[bind + 2] << 32

            work = [*call(0), marker(BIND, 1, number, id=pipeline), *call(1)]
            for index in range(3):
                work += call(10, marker(WORK, 6, number, index, groups=(index + 1, 1, 1)),
                             marker(WORK_LAUNCHED))
            markers = command_buffer(number, device, flags, *work)

            with self.subTest(radv):
                if radv == harness.SECOND_RADV:
                    # It has a command buffer on each side for its queue timings.
                    markers = [*command_buffer(6, device, flags), *markers,
                               *command_buffer(8, device, flags)]
                # RADV 22.3 sets the wrong bit of the header, so its form is not compared.
                end = None if radv == harness.SECOND_RADV else 5
                self.assertEqual([(line.kind, line.words[2:end])
                                  for line in self.emit("navi21", markers)],
                                 [(line.kind, line.words[2:end]) for line in theirs])

    def test_only_a_graphics_queue_from_gfx10_on_resets_the_filter(self):
        for chip, queue, form in [("navi10", "graphics", "SET+RESET_FILTER_CAM"),
                                  ("gfx1201", "graphics", "SET+RESET_FILTER_CAM"),
                                  ("gfx1100", "compute", "SET"), ("vega10", "graphics", "SET")]:
            lines = self.emit(chip, [*call(4), marker(ROC_ENABLE)], queue)
            self.assertEqual([line.words[5] for line in lines], [form] * 4, chip)

    def test_roc_markers_are_those_of_real_traces(self):
        agent = [marker(AGENT_INFO, 0), marker(AGENT_INFO, 1, id=576)]
        for case, name, facts in [("gfx950-torch-mul", "se0.att.xz", []),
                                  ("gfx950-torch-normal", "se0.att.xz", []),
                                  ("gfx950-wave-gemm", "se3.att", agent)]:
            folder = harness.reference(f"reference/captures/{case}")
            loads = []
            for code in reversed(json.loads((folder / "expected.json").read_text())["roc_markers"]):
                id, address, size = (int(part, 0) for part in code.split(":"))
                loads.append(marker(CODE_LOAD, 1, id=id, address=address, size=size))

            with self.subTest(case):
                ours = words_of(self.emit("vega10", [marker(ROC_ENABLE), *facts, marker(REALTIME),
                                                     *loads, marker(REALTIME)], "compute"))
                self.assertEqual(without_clocks(ours),
                                 without_clocks(read_real_words(folder / name)))

    def test_a_real_time_stamp_is_the_clock_and_then_its_low_word(self):
        for chip in "vega10", "navi21":
            (_, header), (_, low), (_, high), (_, again) = words_of(
                self.emit(chip, [marker(REALTIME)]))
            self.assertEqual(header, 5)
            self.assertGreater(high << 32 | low, 0)
            self.assertLess((again - low) % 2**32, 10**8)

    # No recording has the rest. Their words are worked out from the two projects' headers.

    def test_unloads_and_long_ids(self):
        self.assertEqual(self.values(marker(CODE_UNLOAD, id=2**30 - 1)), [0x4, 0xfffffffd])
        self.assertEqual(self.values(marker(CODE_UNLOAD, id=7 << 32 | 2**30)),
                         [0x504, 2**30, 0x604, 7, 0x4, 1])

    def test_barriers_and_draws(self):
        self.assertEqual(
            self.values(marker(BARRIER_BEGIN, 0xc0000001, 2), marker(BARRIER_END, 0, 2),
                        marker(WORK, 1, 0xfffff, 9)),
            [0x103, 0xc0000001, 0x104, 0, 0x80, 0xfffff, 9])

    def test_labels_are_padded_to_words(self):
        self.assertEqual(
            self.values(marker(LABEL_BEGIN, text="abcde"), marker(LABEL_INSERT, text="abcd"),
                        marker(LABEL_INSERT), marker(LABEL_END)),
            [0x2005, 8, 0x64636261, 0x65, 0x5, 4, 0x64636261, 0x5, 0, 0x1005])

    def test_a_long_label_is_cut_between_characters(self):
        _, size, *words = self.values(marker(LABEL_BEGIN, text="\N{EURO SIGN}" * 400))
        text = b"".join(word.to_bytes(4, "little") for word in words)
        self.assertEqual((size, text), (1024, "\N{EURO SIGN}".encode() * 341 + b"\0"))


tap.main()
