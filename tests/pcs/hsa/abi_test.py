# SPDX-License-Identifier: MIT
"""What we declare of ROCr equals its own headers, and the backend exports only what ROCr calls."""
import os
import re
from pathlib import Path

import harness
import tap

HEADER = harness.SOURCE / "src/registers/rocr.h"
BACKEND = harness.BUILD / "src/backends/hsa/libgpuprof_hsa.so"

# Our structure, ROCr's, and how ROCr spells a member.
STRUCTURES = {
    "rocr_queue": ("hsa_queue_t", "{}"),
    "rocr_marker_packet": ("amd_aql_intercept_marker_t", "{}"),
    "rocr_core_table": ("CoreApiTable", "hsa_{}_fn"),
    "rocr_amd_table": ("AmdExtTable", "hsa_amd_{}_fn"),
    "rocr_loader_table": ("hsa_ven_amd_loader_1_01_pfn_t", "hsa_ven_amd_loader_{}"),
}
OTHER_MEMBERS = [
    ("rocr_api_table", "core", "HsaApiTable", "core_"),
    ("rocr_api_table", "amd", "HsaApiTable", "amd_ext_"),
    ("rocr_table_version", "size_B", "ApiTableVersion", "minor_id"),
    ("rocr_dispatch_packet", "workgroup_size", "hsa_kernel_dispatch_packet_t", "workgroup_size_x"),
    ("rocr_dispatch_packet", "grid_size", "hsa_kernel_dispatch_packet_t", "grid_size_x"),
    ("rocr_dispatch_packet", "kernel_object", "hsa_kernel_dispatch_packet_t", "kernel_object"),
]


def list_members(text):
    for ours, (theirs, spelling) in STRUCTURES.items():
        body = re.search(rf"^struct {ours} {{(.*?)^}};", text, re.S | re.M)[1]
        for declaration in body.split(";")[:-1]:
            name = (re.search(r"\(\*(\w+)\)", declaration)
                    or re.search(r"(\w+)(\[\d+\])?$", declaration))[1]
            if not name.startswith(("unused", "version")):
                yield ours, name, theirs, spelling.format(name)
    yield from OTHER_MEMBERS


class Abi(harness.TestCase):
    def test_declarations(self):
        prefix = os.environ.get("TEST_ROCR_DIR") or harness.skip("needs -Drocr-dir")
        text = HEADER.read_text()
        claims = [f"(long)ROCR_{name} == (long)HSA_{name}"
                  for name in re.findall(r"^   ROCR_(\w+) =", text, re.M)]
        claims += ["offsetof({}, {}) == offsetof({}, {})".format(*member)
                   for member in list_members(text)]
        claims += ["ROCR_FORMAT_INTERCEPT_MARKER == AMD_AQL_FORMAT_INTERCEPT_MARKER",
                   "sizeof(rocr_marker_packet) == 64", "sizeof(rocr_dispatch_packet) == 64",
                   "sizeof(rocr_loader_table) == sizeof(hsa_ven_amd_loader_1_01_pfn_t)"]
        self.assertGreater(len(claims), 50)

        # hsa_api_trace.h is not C.
        (self.folder / "abi.cpp").write_text(
            "#include <hsa_api_trace.h>\n#include <hsa_ven_amd_loader.h>\n#include <rocr.h>\n"
            + "".join(f"static_assert({claim});\n" for claim in claims))
        self.assert_clean(harness.run(
            [harness.require_program("clang-22"), "-fsyntax-only", "-DAMD_INTERNAL_BUILD",
             "-D_Alignas=alignas", "-I", Path(prefix, "include/hsa"),
             "-I", HEADER.parent, "abi.cpp"], os.environ, self.folder))

    def test_exports(self):
        result = harness.run(["nm", "-D", "--defined-only", "-j", BACKEND], os.environ)
        self.assertEqual(set(result.stdout.split()), {"OnLoad", "OnUnload"})

    def test_no_rocm_is_linked(self):
        needed = harness.run(["readelf", "-d", BACKEND], os.environ).stdout
        self.assertIn("libc.so", needed)
        self.assertNotIn("libhsa", needed)


tap.main()
