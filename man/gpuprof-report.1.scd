; SPDX-License-Identifier: MIT

# NAME

@NAME@

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Reads captures on any machine, with no GPU, and prints one view of them. The
default is a summary, which starts with findings: the costliest ranges and
instructions, and what limits them. CSV and JSON have exact values in base units,
and text has them rounded for people.

A value that cannot be taken as measured has a flag beside it, such as
_simulated_. Among several files, a bad one is named on standard error and the
rest are still reported.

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

*NO_COLOR*
	If it is set, a terminal gets no colour.

# FILES

_PREFIX/share/gpuprof/metrics/oa-\*.xml_
	Intel's metric sets, from IGT or Mesa, unless *--metrics* names a folder.

# EXIT STATUS

*0*
	Every file was read in full.

*1*
	A file cannot be read, is damaged, or lacks what was asked for, or all its
	counters read zero. What is sound is still shown.

*2*
	Wrong usage.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpuprof*(1), *gpuprof-record*(1), *gpuprof-export*(1), *gpuprof-diff*(1), *gpuprof-counters*(1)

_docs/reading.md_ and _docs/findings.md_ in gpuprof's source.
