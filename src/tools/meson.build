# SPDX-License-Identifier: MIT

# The command finds its other parts from where it is, so a prefix can be moved. It is built and
# installed as the same program, and tries the places of both.
from_bindir = {}
foreach name : ['libdir', 'datadir']
  from_bindir += {
    name : run_command(
      python,
      '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")',
      get_option('prefix') / get_option(name),
      get_option('prefix') / get_option('bindir'),
      check : true,
    ).stdout(),
  }
endforeach

dep_dw = dependency('libdw', required : get_option('libdw'))
dep_protobuf = dependency('libprotobuf-c')

perfetto_proto = custom_target(
  input : 'perfetto.proto',
  output : ['perfetto.pb-c.c', 'perfetto.pb-c.h'],
  command : [
    find_program('protoc-c'),
    '--proto_path=@CURRENT_SOURCE_DIR@',
    '--c_out=@OUTDIR@',
    '@PLAINNAME@',
  ],
)

gpuprof_exe = executable(
  'gpuprof',
  perfetto_proto,
  files(
    'arguments.c',
    'cmd_counters.c',
    'cmd_devices.c',
    'cmd_doctor.c',
    'cmd_record.c',
    'cmd_report.c',
    'code_flag.c',
    'disassembler.c',
    'doctor_amd.c',
    'doctor_finding.c',
    'doctor_gpu.c',
    'doctor_software.c',
    'format_csv.c',
    'format_json.c',
    'format_text.c',
    'groups.c',
    'inputs.c',
    'kernels.c',
    'launch.c',
    'listing.c',
    'listing_text.c',
    'main.c',
    'message.c',
    'pc_survey.c',
    'perfetto.c',
    'perfetto_dispatches.c',
    'perfetto_occupancy.c',
    'perfetto_ranges.c',
    'perfetto_samples.c',
    'perfetto_writer.c',
    'record_program.c',
    'record_system.c',
    'setup.c',
    'source_lines.c',
    'source_text.c',
    'spots.c',
    'symbols.c',
    'table.c',
    'text.c',
    'view_hotspots.c',
    'view_pc_ranges.c',
    'view_pc_samples.c',
    'view_rows.c',
    'view_summary.c',
    'view_summary_facts.c',
    'view_summary_pc.c',
    'view_summary_trace.c',
    'view_trace.c',
    'view_values.c',
  ),
  c_args : [
    '-DLIBDIR_FROM_BINDIR="@0@"'.format(from_bindir['libdir']),
    '-DDATADIR_FROM_BINDIR="@0@"'.format(from_bindir['datadir']),
    dep_dw.found() ? '-DHAVE_LIBDW' : [],
  ],
  dependencies : [idep_gpuprof, idep_options, dep_dl, dep_dw, dep_protobuf, dependency('json-c')],
  install : true,
)
