; SPDX-License-Identifier: MIT

# NAME

@NAME@

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Runs workloads whose answers are known, captures each one as *gpuprof record*
would, and compares what was measured with what was expected. Save your work
first. *gpuprof-doctor*(1) only asks the kernel what would work, and runs
nothing on the GPU.

@DETAILS@

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*GPUPROF_METRICS*
	The default of *--metrics*.

*TMPDIR*
	Where the captures are made, without *--keep*.

# FILES

_/dev/dri/renderD\*_
	The GPUs. The user must be allowed to read and write them.

_/dev/kfd_
	AMD's compute driver, for PC sampling.

_PREFIX/share/gpuprof/metrics/oa-\*.xml_
	Intel's metric sets, from IGT or Mesa, unless *--metrics* names a folder.

# EXIT STATUS

*0*
	Some check passed, and none failed.

*1*
	A check failed, none could run, or the warning was declined.

*2*
	Wrong usage, or no terminal to ask on and no *--yes*.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpuprof*(1), *gpuprof-doctor*(1), *gpuprof-record*(1), *gpuprof-sim*(1)

_docs/hardware.md_ in gpuprof's source.
