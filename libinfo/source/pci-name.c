// SPDX-License-Identifier: BSD-2-Clause
#include "source/pci-name.h"

#include <dlfcn.h>
#include <errno.h>
#include <pci/pci.h>
#include <string.h>

static void ignore_message(char *format, ...)
{
}

static __attribute__((noreturn)) void leave_worker(char *format, ...)
{
	_exit(EXIT_FAILURE);
}

#define LIBPCI_FUNCTION(library, name) ((__typeof__(name) *)dlsym(library, #name))

/*
 * In the worker, because libpci exits when it fails. It is loaded here, with the libraries that it
 * needs, so that the commands do not all start more slowly for one column.
 */
int pci_name_look_up(struct worker *worker, const void *request)
{
	void *libpci = dlopen("libpci.so.3", RTLD_LAZY);
	const uint64_t *ids = request;
	const char *found;
	char name[256];

	if (!libpci)
		return -ELIBACC;
	if (!worker->pci_names) {
		worker->pci_names = LIBPCI_FUNCTION(libpci, pci_alloc)();
		worker->pci_names->error = leave_worker;
		worker->pci_names->warning = worker->pci_names->debug = ignore_message;
	}
	found = LIBPCI_FUNCTION(libpci, pci_lookup_name)(worker->pci_names, name, sizeof(name),
							 PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE |
								 PCI_LOOKUP_NO_NUMBERS,
							 (int)ids[0], (int)ids[1]);
	if (!found)
		return -ENOENT;
	worker->reply = arena_strdup(&worker->scratch, found);
	worker->reply_size = worker->reply ? strlen(found) : 0;
	return worker->reply ? 0 : -ENOMEM;
}
