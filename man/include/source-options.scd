*--sysroot* _DIR_
	Read the files under _DIR_ in place of those of this machine. No link leads out of it.
	What needs a running machine is unavailable.

*--from* _SNAPSHOT_
	Read what *rdmainfo-snapshot*(1) recorded, in place of this machine. *-* is the standard
	input.
