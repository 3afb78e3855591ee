# SPDX-License-Identifier: MIT

gpuprof_sources += files(
  'capture.c',
  'counters.c',
  'file_chunk.c',
  'file_read.c',
  'formats.c',
  'from_stream.c',
  'reader.c',
  'reader_series.c',
  'reader_signals.c',
  'samples.c',
  'writer.c',
)
