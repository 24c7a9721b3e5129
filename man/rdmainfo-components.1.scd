rdmainfo-components(1)

# NAME

rdmainfo-components - list communication stacks and their modules, and why one will not load

# SYNOPSIS

*rdmainfo components* [_OPTION_]...

# DESCRIPTION

Lists the core libraries and the modules of libibverbs, UCC, UCX, NCCL and RCCL, libfabric, Open MPI,
Oclgrind and ibsim, and the kernel's rxe and siw. It finds them as their own loaders would, and works
out from their ELF tables whether each would load. Nothing that it lists is loaded or run.

A verdict holds for one environment: the caller's, that of the process named by *--pid*, or none under
*--sysroot*. The variables that counted are printed on the standard error, or in the JSON as
*host.component_environment*.

# STATUS

*loaded*
	A process has it mapped, or it is in the running kernel. It need not be in use: libibverbs maps
	every provider.

*loadable*
	No obstacle was found. Whether it then finds its hardware is not known.

*not_selected*
	Its stack does not try it: no line names it, a filter leaves it out, or another copy comes
	first. The reason adds any fault that it has besides.

*needs_environment*
	It loads once a directory is in *LD_LIBRARY_PATH*, or *ldconfig*(8) has run. The reason says which.

*runtime_absent*
	It is for something that this machine lacks, such as CUDA. This is no fault.

*cannot_load*
	The file is broken, or a library, a symbol version or a symbol is missing. The reason gives the
	chain that leads there. The modules of a core that cannot load cannot load either.

*unknown*
	The files do not tell, as for the providers that are built into libfabric.

# OPTIONS

*-f*, *--family* _LIST_
	List only these families, with commas between: *verbs*, *ucc*, *ucx*, *nccl*, *libfabric*,
	*openmpi*, *oclgrind*, *ibsim*, *kernel*.

*--prefix* _DIR_
	Also look at the installation in _DIR_ and at those directly below it: a conda or Python
	environment, Spack packages, HPC-X. May be repeated. With *--sysroot* or *--pid*, _DIR_ is
	within that root.

*-t*, *--tree*
	Show modules below their core library. JSON stays flat, with the same link in *core*.

*--pid* _PID_
	List what this process has mapped, read through its own root. A library that has been replaced
	or removed since is marked; only root can still read its version.

*-a*, *--all*
	With *--pid*, also judge what the process has not mapped, under the environment that it started
	with.

*--loaded*
	List what every process has mapped, and say how many the caller may not read.

@include source-options@

@include output-options@

# COLUMNS

@columns@

# EXIT STATUS

@include exit-status@

A component that cannot load does not change the status. *rdmainfo-check*(1) reports it as a fault.

# NOTES

NCCL needs a GPU to run. Its rules are tested on small plugins made for the purpose, and not against a
running NCCL.

# EXAMPLES

See why a UCC module of a conda environment is skipped:

	rdmainfo components --prefix "$CONDA_PREFIX" --family ucc --tree

Look into an unpacked container image, of any architecture:

	rdmainfo components --sysroot rootfs --prefix /opt/hpcx

Find the processes that still run a library from before an upgrade:

	sudo rdmainfo components --loaded --json | jq '.components[] | select(.replaced)'

# SEE ALSO

*rdmainfo*(1), *rdmainfo-users*(1), *rdmainfo-check*(1), *ld.so*(8)
