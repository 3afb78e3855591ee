; SPDX-License-Identifier: MIT

# NAME

@NAME@

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Converts a capture for another tool, or to one HTML page that works offline. The
extension of _OUTPUT_ chooses the format.
An export that fails leaves no file. None is replaced without *--force*, and then
only by a complete one.

@DETAILS@

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*GPUPROF_METRICS*
	The default of *--metrics*.

*GPUPROF_LLVM*
	The libLLVM that disassembles shaders. By default it is the newest one found.

*TMPDIR*
	Where a piped input is copied, and where large indices go.

# FILES

_PREFIX/share/gpuprof/metrics/oa-\*.xml_
	Intel's metric sets, from IGT or Mesa, unless *--metrics* names a folder.

# EXIT STATUS

*0*
	The output was written.

*1*
	The input is damaged or cannot be read, the format cannot hold it, or the
	output cannot be written.

*2*
	Wrong usage.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpuprof*(1), *gpuprof-record*(1), *gpuprof-report*(1)

_docs/reading.md_ and _docs/formats.md_ in gpuprof's source.
