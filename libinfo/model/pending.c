// SPDX-License-Identifier: BSD-2-Clause
/* Empty kinds and tables, which those that are being written replace at link time. */
#include "model/object.h"
#define WEAK __attribute__((weak))
#define PENDING(kind_name, kind_id, plural)                                      \
	WEAK const struct kind kind_name = { .id = kind_id,                      \
					     .name = plural,                     \
					     .parents = KIND_BIT(RDMAINFO_HOST), \
					     .fields = FIELD_TABLES(none) }
static const struct rdmainfo_field none[1];
WEAK const struct rdmainfo_field host_component_fields[1] = { { 0 } },
				 host_health_fields[1] = { { 0 } },
				 device_health_fields[1] = { { 0 } },
				 port_health_fields[1] = { { 0 } };
PENDING(component_kind, RDMAINFO_COMPONENT, "components");
PENDING(user_kind, RDMAINFO_USER, "users");
PENDING(pci_kind, RDMAINFO_PCI, "pci_devices");
PENDING(netdev_kind, RDMAINFO_NETDEV, "netdevs");
PENDING(setting_kind, RDMAINFO_SETTING, "settings");
PENDING(topology_kind, RDMAINFO_TOPOLOGY, "topology");
PENDING(distance_kind, RDMAINFO_DISTANCE, "distances");
PENDING(check_kind, RDMAINFO_CHECK, "checks");
PENDING(finding_kind, RDMAINFO_FINDING, "findings");
PENDING(prediction_kind, RDMAINFO_PREDICTION, "predictions");
PENDING(advice_kind, RDMAINFO_ADVICE, "advice");
PENDING(event_kind, RDMAINFO_EVENT, "events");
PENDING(result_kind, RDMAINFO_RESULT, "results");
PENDING(difference_kind, RDMAINFO_DIFFERENCE, "differences");
#include <errno.h>
#include <rdmainfo/snapshot.h>
WEAK int rdmainfo_load_snapshot(struct rdmainfo_ctx *ctx, const char *path)
{
	return -ENOSYS;
}
WEAK int rdmainfo_load_baseline(struct rdmainfo_ctx *ctx, const char *path)
{
	return -ENOSYS;
}
