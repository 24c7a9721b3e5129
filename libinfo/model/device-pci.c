// SPDX-License-Identifier: BSD-2-Clause
#include "model/device-pci.h"

#include <errno.h>
#include <string.h>

#include "model/attribute.h"
#include "model/context.h"
#include "model/device.h"
#include "util/ascii.h"
#include "util/text.h"

bool is_pci_address(const char *name)
{
	/* The domain has five digits behind Intel's VMD. */
	size_t domain = strspn(name, LOWER_HEX_DIGITS);
	const char *at = name + domain;

	return domain >= 4 && at[0] == ':' && strspn(at + 1, LOWER_HEX_DIGITS) == 2 &&
	       at[3] == ':' && strspn(at + 4, LOWER_HEX_DIGITS) == 2 && at[6] == '.' &&
	       at[7] >= '0' && at[7] <= '7' && !at[8];
}

const char *device_pci_path(struct rdmainfo_object *device)
{
	const struct root *root = &device->tree->ctx->root;
	struct device *known = device->data;
	char link[PATH_MAX], path[PATH_MAX], *slash;

	if (known->pci_is_known)
		return known->pci_path;
	known->pci_is_known = true;
	known->is_on_a_bus = attribute_exists(device, "device");
	if (!known->is_on_a_bus)
		return NULL;
	snprintf(link, sizeof(link), "%s/device", device->path);
	if (fs_resolve(root, link, path))
		return NULL;
	/* A subfunction or a virtio device sits below its PCI function. */
	while ((slash = strrchr(path, '/')) && !is_pci_address(slash + 1))
		*slash = '\0';
	if (slash)
		known->pci_path = arena_strdup(object_arena(device), path);
	return known->pci_path;
}

static int if_on_pci(struct rdmainfo_object *device, struct value *out)
{
	if (device_pci_path(device))
		return 0;
	return value_fail(out, REASON_ABSENT, "sysfs shows no PCI function for it");
}

static int read_address(struct rdmainfo_object *device, struct value *out)
{
	return value_text(out, basename(device_pci_path(device) ?: ""));
}

static int read_sriov_parent(struct rdmainfo_object *device, struct value *out)
{
	const char *parent = attribute_link_name(
		device, arena_printf(object_arena(device), "%s/physfn", device_pci_path(device)));

	if (!parent)
		return value_fail(out, REASON_NOT_APPLICABLE, "it is not a virtual function");
	return is_pci_address(parent) ? value_text(out, parent)
				      : value_malformed(out, parent, "a PCI address");
}

int parse_numa_node(const char *text, struct value *out)
{
	uint64_t node;

	if (!strcmp(text, "-1"))
		return value_fail(out, REASON_ABSENT, "the platform gives it no NUMA node");
	return parse_u64(text, &node) ? value_number(out, node)
				      : value_malformed(out, text, "a NUMA node");
}

int parse_pcie_speed(const char *text, struct value *out)
{
	uint64_t thousandths;
	const char *unit = parse_thousandths(text, &thousandths);

	if (starts_with(text, "Unknown"))
		return value_fail(out, REASON_ABSENT, "the function reports no link speed");
	if (!unit || !starts_with(unit, " GT/s"))
		return value_malformed(out, text, "a speed in GT/s");
	return value_real(out, (double)thousandths / 1000);
}

int parse_pcie_width(const char *text, struct value *out)
{
	uint64_t lanes;

	if (!parse_u64(text, &lanes))
		return value_malformed(out, text, "a number of lanes");
	/* Virtual functions give 0, and those without the capability 63 or 255. */
	if (!lanes || lanes > 32)
		return value_fail(out, REASON_ABSENT, "the function reports no link width");
	return value_number(out, lanes);
}

static int read_model(struct rdmainfo_object *device, struct value *out)
{
	const struct value *vendor = object_get(device, "pci_vendor_id");
	const struct value *product = object_get(device, "pci_device_id");
	const uint64_t ids[] = { vendor->number, product->number };
	struct guarded_call call = { TASK_NAME_PCI_DEVICE, ids, sizeof(ids),
				     "the PCI id database" };

	if (vendor->reason || product->reason)
		return value_copy(out, vendor->reason ? vendor : product);
	guard_run(&device->tree->ctx->guard, object_arena(device), &call);
	if (call.status == -ELIBACC)
		return value_fail(out, REASON_ABSENT, "adapter names need libpci, from pciutils");
	if (call.status == -EBADMSG)
		return value_fail(out, REASON_INVALID, "libpci cannot read the PCI id database");
	if (call.status == -ENOENT)
		return value_fail(out, REASON_ABSENT, "the PCI id database does not have it");
	return call.status ? value_error(out, call.status, call.device)
			   : value_text(out, call.reply);
}

#define PCI_FILE(name) .applies = if_on_pci, .from = SOURCES(FROM_FILE_IN(device_pci_path, name))

const struct rdmainfo_field device_pci_fields[] = {
	{ "pci_address", .column = "pci", .help = "address of the PCI function",
	  .applies = if_on_pci, .read = read_address },
	{ "pci_vendor_id", .help = "PCI vendor id", .type = RDMAINFO_HEX, PCI_FILE("vendor") },
	{ "pci_device_id", .help = "PCI device id", .type = RDMAINFO_HEX, PCI_FILE("device") },
	{ "model", .help = "name of the adapter in the PCI id database",
	  .cost = RDMAINFO_COST_ON_REQUEST, .traits = FIELD_DERIVED, .read = read_model },
	{ "numa_node", .column = "numa", .help = "NUMA node that the adapter is attached to",
	  .type = RDMAINFO_NUMBER, PCI_FILE("numa_node"), .parse = parse_numa_node },
	{ "local_cpus", .help = "CPUs that are nearest to the adapter", PCI_FILE("local_cpulist") },
	{ "pcie_speed_gts", .column = "pcie_speed", .help = "speed of the PCIe link, in GT/s",
	  .type = RDMAINFO_REAL, .traits = FIELD_FIRMWARE, PCI_FILE("current_link_speed"),
	  .parse = parse_pcie_speed },
	{ "pcie_width", .help = "number of lanes of the PCIe link", .type = RDMAINFO_NUMBER,
	  .traits = FIELD_FIRMWARE, PCI_FILE("current_link_width"), .parse = parse_pcie_width },
	{ "pcie_max_speed_gts", .column = "pcie_max_speed",
	  .help = "highest PCIe speed of the adapter, in GT/s", .type = RDMAINFO_REAL,
	  .traits = FIELD_FIRMWARE, PCI_FILE("max_link_speed"), .parse = parse_pcie_speed },
	{ "pcie_max_width", .help = "maximum number of PCIe lanes of the adapter",
	  .type = RDMAINFO_NUMBER, .traits = FIELD_FIRMWARE, PCI_FILE("max_link_width"),
	  .parse = parse_pcie_width },
	{ "sriov_parent",
	  .help = "PCI address of the physical function, if this is a virtual function",
	  .applies = if_on_pci, .read = read_sriov_parent },
	{ 0 },
};
