# SPDX-License-Identifier: MIT
"""Sound inputs for each fuzz target. As a program, it writes them to FOLDER/TARGET/."""
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from files import formats
from intel.files import oa
from pcs.files import pc_csv_test
from tools import command

STORED = formats.VERSION_1.parent
TRACE, CODE = 14, 15

# A header, and the start and end of a wave.
GFX9 = struct.pack("<QIH", 0xf8011, 0x13, 0x16).ljust(40, b"\0")
GFX11 = struct.pack("<QII", 0x191, 0x2c, 0x55).ljust(32, b"\0")

COUNTER_FILES = {
    "amd": """\
# A remark
[l2]
BytesPerMiss = FetchSize /
   L2CacheMissCount
   unit: bytes
   max: 100 * $cus
   worse: higher
   description: Data /* fetched */ for each miss
"Im, balance" = max(GL2C:0x3) / avg(GL2C:0x3) + TCP:0x9@2:32
   groups: overview, l2
---
Twice = 2 * BytesPerMiss
""",
    "mesa": '["L2 (raw)"]\nrequests=GL2C,0x3,ALL,sum\nrequests=GL2C,010,1,max\n',
    "typed": "\ufeff[Mine]\r\n  busy = eUaCTIVE + a7 / $CLOCKS \r\n\r\n\tUNIT : Percent\r",
}

FORMULAS = {
    "amd": 'min(sum(GL2C:0x3), 1e9) / ($ns - 0.5) * "L2CacheHit" + avg(TCP:9:32) - $se',
    "intel": "udiv(shl(A7, B0), u64(sub(C1, 0x20))) + and(trunc(fdiv(A1, $eus)), shr(A2, A3))",
    "less": "less(max($clocks, $unknown), $timestamp_hz)",
    "list": 'overview, "Waves",GL2C:0x3@5,TCP:0x9:32',
}

METRIC_SETS = """\
<?xml version="1.0"?>
<metrics>
<set name="A set" symbol_name="One" chipset="TGLGT2"
     hw_config_guid="01234567-89ab-cdef-0123-456789abcdef">
<counter symbol_name="Clocks" data_type="uint64" units="cycles" description="A &amp; B"
         equation="GPU_CLOCK 0 READ"/>
<counter symbol_name="Busy" data_type="float" units="percent" max_equation="100"
         equation="A 7 READ $EuCoresTotalCount UDIV 100 UMUL $Clocks FDIV 1 FMAX"/>
<counter symbol_name="Bits" data_type="uint64" availability="$SliceMask 0x1 AND"
         equation="B 0 READ 2 &lt;&lt; C 1 READ 1 &gt;&gt; USUB 7 UMIN A 1 READ UADD"/>
<register_config type="NOA" availability="$SliceMask 1 AND">
<register address="0x9888" value="0x1"/></register_config>
<register_config type="OA"><register address="0xd920" value="0"/></register_config>
</set>
<set symbol_name="Two" hw_config_guid="11234567-89ab-cdef-0123-456789abcdef">
<counter symbol_name="Time" data_type="uint64" units="ns"
         equation="GPU_TIME 0 READ 1000000000 UMUL $GpuTimestampFrequency UDIV"/>
</set>
</metrics>
"""


def export(source, extension):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out" + extension)
        subprocess.run([command.GPUPROF, "export", source, "-o", output], check=True,
                       capture_output=True, timeout=120)
        return output.read_bytes()


def att_with_code():
    """The first engine and code object of the stored trace."""
    chunks = formats.capture_chunks(formats.TRACED.read_bytes())
    trace, code = (next(chunk.data for chunk in chunks if chunk.type == kind)
                   for kind in (TRACE, CODE))
    name_size, = struct.unpack_from("<I", code, 40)
    return trace[80:] + code[24:32] + code[48 + name_size:]


def recording(device):
    samples = [oa.record(oa.SAMPLE, oa.report(1000 * n, dict.fromkeys(device.format.counters, n),
                                              device=device)) for n in range(1, 5)]
    head = oa.head(device, hz=oa.HZ * device.time_factor)  # As IGT's recorders state it.
    return b"".join([head, oa.correlation(0, device), *samples, oa.correlation(9000, device)])


def packet(opcode, *body):
    return [3 << 30 | len(body) - 1 << 16 | opcode << 8, *body]


def job(generation):
    """Memory as target_walk.c takes it: an IB, a called one, one that is chained to, a shader."""
    called, chained, shader = 0x10200, 0x10300, 0x10400
    draw, dispatch = packet(0x2d, 3, 0), packet(0x15, 1, 2, 3, 0)
    carrier = packet(0x40, 0x100505, 4, 0, 0x8000, 0)
    ib = [*packet(0x76, 0x20c, shader >> 8, 0), *dispatch,  # SET_SH_REG
          *packet(0x76, 0x8, shader >> 8, 0), *packet(0x69, 0x2d5, 0),  # SET_CONTEXT_REG
          *packet(0xba, 0x20c, shader >> 8), *packet(0xbb, 2, 0x20d020c, shader >> 8, 0),  # PAIRS
          *packet(0x22, 0x1000, 0, 0, len(draw + carrier)), *draw, *carrier,  # COND_EXEC
          *packet(0x37, 0x500, 0x5000, 0, 7), *packet(0x24, 0, 0x4e, 0x4f, 2),  # A write; a draw
          *packet(0x3f, called, 0, len(draw)), *packet(0x3f, chained, 0, len(dispatch) | 9 << 20)]
    head = struct.pack("<BBHHH", generation, 0, 64, len(ib), 0xffff)
    parts = [(head + formats.pack("I", ib), 0x200), (formats.pack("I", draw), 0x100),
             (formats.pack("I", dispatch), 0x100),
             (formats.pack("I", [0xbf810000] + [0xbf9f0000] * 5), 0x40)]
    return b"".join(data.ljust(size, b"\0") for data, size in parts)


def encode(texts):
    return {name: text.encode() for name, text in texts.items()}


SEEDS = {
    "att": lambda: {"gfx9": GFX9, "gfx11": GFX11, "code": att_with_code()},
    "capture": lambda: {path.stem: path.read_bytes() for path in STORED.glob("*.gpuprof")},
    "counter_file": lambda: encode(COUNTER_FILES),
    "csv": lambda: encode({
        "clean": pc_csv_test.CLEAN,
        "saved": "\ufeffTitle\r\n" + pc_csv_test.save([pc_csv_test.HEADER, *pc_csv_test.ROWS],
                                                      delimiter=";", lineterminator="\r\n")}),
    "formula": lambda: encode(FORMULAS),
    "mdapi": lambda: {"tgl": export(oa.QUERIES, ".mdapi")},
    "metric_sets": lambda: encode({"two": METRIC_SETS}),
    "record": lambda: {"export": export(oa.STREAM, ".record"),
                       **{name: recording(oa.DEVICES[name]) for name in ("hsw", "dg2", "lnl")}},
    "rgp": lambda: {"traced": export(formats.TRACED, ".rgp"),
                    "sampled": export(formats.VERSION_2, ".rgp"),
                    "foreign": formats.build_rgp(formats.asic_info(), formats.spm_db(
                        [100, 200, 300], [(0x26, 3, 0, "H", [1, 2, 3])], (1, 3)))},
    "walk": lambda: {f"gfx{9 + generation}": job(generation) for generation in range(4)},
}


def write(folder, inputs):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in inputs.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in inputs]


if __name__ == "__main__":
    for target, make in SEEDS.items():
        write(Path(sys.argv[1], target), make())
