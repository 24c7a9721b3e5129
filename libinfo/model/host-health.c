// SPDX-License-Identifier: BSD-2-Clause
/* The limits and the surroundings of the job, and the kernel's support for it. */
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "model/attribute.h"
#include "model/context.h"
#include "model/health.h"
#include "util/text.h"

/* Room for the mount table of a Kubernetes node. */
#define MAX_PROC_FILE ((size_t)16 << 20)
#define KUBELET_PATH "/var/lib/kubelet"
#define CPUID_HYPERVISOR (1U << 31)

static const char *proc_path(struct rdmainfo_object *object, const char *file)
{
	pid_t pid = object->tree->ctx->job.pid;

	return (pid ? arena_printf(object_arena(object), "/proc/%d/%s", (int)pid, file)
		    : arena_printf(object_arena(object), "/proc/self/%s", file))
		       ?: "";
}

static char *proc_text(struct rdmainfo_object *object, const char *file)
{
	char *text = NULL;

	fs_load(&object->tree->ctx->root, proc_path(object, file), MAX_PROC_FILE,
		object_arena(object), &text);
	return text;
}

const char *job_proc_line(struct rdmainfo_object *object, const char *file, const char *label)
{
	char *rest = proc_text(object, file), *line;

	while ((line = strsep(&rest, "\n")))
		if (starts_with(line, label))
			return trim(line + strlen(label));
	return NULL;
}

static const char *skip_words(const char *text, unsigned int count)
{
	while (text && count--) {
		text += strcspn(text, " \t");
		text += strspn(text, " \t");
	}
	return text;
}

bool job_id(struct rdmainfo_object *object, const char *label, enum job_id which, uint64_t *id)
{
	const char *word = skip_words(job_proc_line(object, "status", label), which);

	if (word)
		*id = strtoull(word, NULL, 10);
	return word;
}

bool job_has_capability(struct rdmainfo_object *object, unsigned int capability)
{
	const char *mask = job_proc_line(object, "status", "CapEff:");
	const char *mapped = skip_words(job_proc_line(object, "uid_map", ""), 2);

	/* Root in a user namespace of its own has no power over the machine's memory or devices. */
	return mask && strtoull(mask, NULL, 16) >> capability & 1 &&
	       (!mapped || strtoull(mapped, NULL, 10) == UINT32_MAX);
}

int only_if_live(struct rdmainfo_object *object, struct value *out)
{
	return object->tree->ctx->live ? 0 : value_offline(out);
}

static int read_job_pid(struct rdmainfo_object *host, struct value *out)
{
	pid_t pid = host->tree->ctx->job.pid;

	return pid ? value_number(out, (uint64_t)pid)
		   : value_fail(out, REASON_NOT_APPLICABLE, "the caller is the job");
}

/* `data` is set for the hard limit. */
static int read_memlock(struct rdmainfo_object *host, struct value *out)
{
	const char *limit = skip_words(job_proc_line(host, "limits", "Max locked memory"),
				       out->field->data != NULL);

	if (!limit)
		return value_fail(out, REASON_REFUSED, "%s cannot be read",
				  proc_path(host, "limits"));
	if (starts_with(limit, "unlimited"))
		return value_fail(out, REASON_NOT_APPLICABLE, "there is no limit");
	return value_number(out, strtoull(limit, NULL, 10));
}

static int read_ipc_lock(struct rdmainfo_object *host, struct value *out)
{
	return value_bool(out, job_has_capability(host, CAP_IPC_LOCK));
}

static int read_memory(struct rdmainfo_object *host, struct value *out)
{
	struct sysinfo machine;

	return sysinfo(&machine) ? value_error(out, -errno, "sysinfo")
				 : value_number(out, (uint64_t)machine.totalram * machine.mem_unit);
}

/* The kernel's own /dev has every device. A runtime makes one that has only those it grants. */
static bool has_own_device_nodes(struct rdmainfo_object *host)
{
	const struct root *root = &host->tree->ctx->job.root;
	char number[32], *rest, *line;
	struct stat status;

	if (fs_stat(root, "/dev/infiniband", &status) && fs_stat(root, "/dev", &status))
		return true;
	snprintf(number, sizeof(number), "%u:%u ", major(status.st_dev), minor(status.st_dev));
	for (rest = proc_text(host, "mountinfo"); (line = strsep(&rest, "\n"));)
		if (starts_with(skip_words(line, 2), number))
			return !strstr(line, " - devtmpfs ");
	return true;
}

static int read_container(struct rdmainfo_object *host, struct value *out)
{
	return value_bool(out, job_getenv(&host->tree->ctx->job, "KUBERNETES_SERVICE_HOST") ||
				       has_own_device_nodes(host));
}

static int read_other_network(struct rdmainfo_object *host, struct value *out)
{
	const struct rdmainfo_ctx *ctx = host->tree->ctx;
	const char *path = proc_path(host, "ns/net");
	struct stat own, job;
	int error;

	if (!ctx->job.pid)
		return value_bool(out, false);
	error = fs_stat(&ctx->root, path, &job) ?: fs_stat(&ctx->root, "/proc/self/ns/net", &own);
	return error ? value_error(out, error, path) : value_bool(out, own.st_ino != job.st_ino);
}

static int read_virtual_machine(struct rdmainfo_object *host, struct value *out)
{
	static const char *const products[] = { "Virtual",	  "KVM",       "Standard PC",
						"Google Compute", "OpenStack", "HVM domU" };
	const char *product = attribute_text(host, "/sys/class/dmi/id/product_name") ?: "";
	const char *vendor = attribute_text(host, "/sys/class/dmi/id/sys_vendor") ?: "";
	bool is_virtual = !strcmp(vendor, "QEMU") ||
			  (!strcmp(vendor, "Amazon EC2") && !strstr(product, "metal"));

	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		is_virtual |= strstr(product, products[i]) != NULL;
#if defined(__x86_64__)
	unsigned int unused, features;

	if (host->tree->ctx->live && __get_cpuid(1, &unused, &unused, &features, &unused))
		is_virtual = features & CPUID_HYPERVISOR;
#endif
	return value_bool(out, is_virtual);
}

/* `data` is a folder that a whole machine has, and then the paths that are looked for. */
static int read_present(struct rdmainfo_object *host, struct value *out)
{
	const struct root *root = &host->tree->ctx->root;
	const char *const *path = out->field->data;
	struct strings present = { 0 };

	for (const char *const *at = path + 1; *at; at++)
		if (fs_exists(root, *at))
			strings_add(object_arena(host), &present, *at);
	if (!present.count && !fs_exists(root, *path))
		return value_fail(out, REASON_OFFLINE, "the tree has no %s", *path);
	return value_texts(out, &present);
}

static int read_kubelet(struct rdmainfo_object *host, struct value *out)
{
	const struct root *root = &host->tree->ctx->root;
	struct stat status;
	int error = fs_stat(root, KUBELET_PATH "/device-plugins", &status);

	/* A kubelet may keep its folder to itself. */
	if (error == -EACCES)
		error = fs_stat(root, KUBELET_PATH, &status);
	return error == -EACCES ? value_error(out, error, KUBELET_PATH) : value_bool(out, !error);
}

static int parse_netns_mode(const char *text, struct value *out)
{
	return value_constant(out, strcmp(text, "N") != 0 ? "shared" : "exclusive");
}

#define INPUT(key, kind, text, ...)                                                            \
	{                                                                                      \
		key, .help = text, .type = kind, .cost = RDMAINFO_COST_ON_REQUEST, __VA_ARGS__ \
	}
#define PATHS(...) .read = read_present, .data = ((const char *const[]){ __VA_ARGS__, NULL })

const struct rdmainfo_field host_health_fields[] = {
	INPUT("job_pid", RDMAINFO_NUMBER, "the process that was read in place of the caller",
	      .traits = FIELD_VOLATILE, .read = read_job_pid),
	INPUT("memlock_bytes", RDMAINFO_NUMBER, "the job's limit on locked memory, if it has one",
	      .unit = RDMAINFO_UNIT_BYTES, .applies = only_if_live, .read = read_memlock),
	INPUT("memlock_hard_bytes", RDMAINFO_NUMBER, "how far the job may raise that limit",
	      .unit = RDMAINFO_UNIT_BYTES, .applies = only_if_live, .read = read_memlock,
	      .data = "hard"),
	INPUT("cap_ipc_lock", RDMAINFO_BOOL, "whether the job may lock memory past that limit",
	      .applies = only_if_live, .read = read_ipc_lock),
	INPUT("memory_bytes", RDMAINFO_NUMBER, "memory of the machine", .unit = RDMAINFO_UNIT_BYTES,
	      .traits = FIELD_VOLATILE, .applies = only_if_live, .read = read_memory),
	INPUT("container", RDMAINFO_BOOL, "whether the job is in a container",
	      .applies = only_if_live, .read = read_container),
	INPUT("job_network_differs", RDMAINFO_BOOL,
	      "whether the job is in another network namespace than the caller",
	      .read = read_other_network),
	INPUT("virtual_machine", RDMAINFO_BOOL, "whether the machine is virtual",
	      .read = read_virtual_machine),
	INPUT("kubelet", RDMAINFO_BOOL, "whether it is a Kubernetes node", .read = read_kubelet),
	INPUT("netns_mode", RDMAINFO_STRING,
	      "whether devices are shared or exclusive among network namespaces",
	      .file = "/sys/module/ib_core/parameters/netns_mode", .parse = parse_netns_mode),
	INPUT("kernel_interfaces", RDMAINFO_STRINGS,
	      "which of the kernel's umad and rdma_cm interfaces are there",
	      PATHS("/sys/class/misc", "/sys/class/infiniband_mad", "/sys/class/misc/rdma_cm")),
	INPUT("peer_memory", RDMAINFO_STRINGS, "the files that show a peer-memory driver for GPUs",
	      PATHS("/sys/module", "/sys/kernel/mm/memory_peers/nv_mem/version",
		    "/sys/kernel/mm/memory_peers/nv_mem_nc/version",
		    "/sys/module/nvidia_peermem/version", "/sys/module/nv_peer_mem/version")),
	{ 0 },
};
