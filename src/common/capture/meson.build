# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'capture.c',
  'code.c',
  'counters.c',
  'extents.c',
  'file_chunk.c',
  'file_entries.c',
  'file_read.c',
  'formats.c',
  'in_memory.c',
  'reader.c',
  'reader_series.c',
  'reader_signals.c',
  'samples.c',
  'spans.c',
  'survey.c',
  'tally.c',
  'tally_spans.c',
  'timeline.c',
  'trace.c',
  'writer.c',
)
