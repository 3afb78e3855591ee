/* SPDX-License-Identifier: MIT */

/* A runtime on bare KFD ioctls that samples one kernel into a capture, for the virtual GPU: there
 * any memory of the process will do, and the trap handler is the GPU's own.
 *
 *    kfd_runtime CODE_OBJECT KERNEL CAPTURE METHOD INTERVAL BUFFER_SIZE WAVES
 *
 * It samples twice, with a stop between, and prints the counts of what the sampler delivered.
 */

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <gpuprof/gpuprof.h>

#include "registers/kfd_ioctl.h"
#include "util/clock.h"

#define PAGE_B        4096
#define DOORBELLS_B   8192
#define MAX_IMAGE_B   (1 << 20)
#define RING_PACKETS  64
#define AQL_PACKET_DW 16
#define WAVE_SIZE     64

#define LOW_HIGH(address) \
   (uint32_t)(uintptr_t)(address), (uint32_t)((uint64_t)(uintptr_t)(address) >> 32)

struct queue {
   uint32_t ring[RING_PACKETS][AQL_PACKET_DW];
   /* An amd_signal_t, whose value is its second word. */
   int64_t signal[8];
   uint64_t write_index, read_index;
   uint64_t *doorbell;
   uint32_t indirect[64];
} __attribute__((aligned(PAGE_B)));

/* The sampler has a queue to itself, so that it can empty its store while the kernel runs. */
static struct queue work_queue, sampler_queue;
static int kfd_fd;
static uint32_t gpu_id;
static uint64_t trap_memory[2];

static struct gpuprof_writer *writer;
static uint64_t num_delivered, num_dropped, num_deliveries;

static void
check(int result)
{
   if (result)
      _exit(1);
}

static void
require(bool condition, const char *what)
{
   if (!condition)
      perror(what);
   check(!condition);
}

static void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   fprintf(stderr, "%s\n", text);
}

static const struct gpuprof_log logger = {print_message};

static void
open_kfd(void)
{
   char text[32];

   FILE *file = fopen(KFD_TOPOLOGY_PATH "/nodes/1/gpu_id", "r");
   require(file && fgets(text, sizeof(text), file), "gpu_id");
   fclose(file);
   gpu_id = strtoul(text, NULL, 10);
   kfd_fd = open(KFD_DEVICE_PATH, O_RDWR);
   require(kfd_fd >= 0, KFD_DEVICE_PATH);
}

static void
create_queue(struct queue *queue)
{
   struct kfd_ioctl_create_queue_args args = {
      .ring_base_address = (uintptr_t)queue->ring,
      .ring_size = sizeof(queue->ring),
      .write_pointer_address = (uintptr_t)&queue->write_index,
      .read_pointer_address = (uintptr_t)&queue->read_index,
      .gpu_id = gpu_id,
      .queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
      .queue_percentage = 100,
   };

   require(!ioctl(kfd_fd, AMDKFD_IOC_CREATE_QUEUE, &args), "CREATE_QUEUE");
   const uint64_t offset_B = args.doorbell_offset % DOORBELLS_B;
   uint64_t *doorbells = mmap(NULL, DOORBELLS_B, PROT_READ | PROT_WRITE, MAP_SHARED, kfd_fd,
                              (off_t)(args.doorbell_offset - offset_B));
   require(doorbells != MAP_FAILED, "doorbells");
   queue->doorbell = doorbells + offset_B / sizeof(*doorbells);
}

static void
submit_and_wait(struct queue *queue, const uint32_t packet[AQL_PACKET_DW])
{
   const uint64_t index = queue->write_index;
   uint32_t *slot = queue->ring[index % RING_PACKETS];

   queue->signal[0] = queue->signal[1] = 1;
   memcpy(slot + 1, packet + 1, (AQL_PACKET_DW - 1) * sizeof(*slot));
   __atomic_store_n(slot, packet[0], __ATOMIC_RELEASE);
   __atomic_store_n(&queue->write_index, index + 1, __ATOMIC_RELEASE);
   __atomic_store_n(queue->doorbell, index, __ATOMIC_RELEASE);
   while (__atomic_load_n(&queue->signal[1], __ATOMIC_ACQUIRE))
      gp_sleep(NS_PER_MS / 10);
}

static void
dispatch(const void *descriptor, uint32_t num_waves)
{
   const uint32_t packet[AQL_PACKET_DW] = {
      0x00010002,
      1 << 16 | WAVE_SIZE,
      1,
      num_waves * WAVE_SIZE,
      1,
      1,
      [8] = LOW_HIGH(descriptor),
      [14] = LOW_HIGH(work_queue.signal),
   };

   submit_and_wait(&work_queue, packet);
}

static int
run_packets(void *data, const uint32_t *packets, uint32_t size_dw)
{
   const uint32_t packet[AQL_PACKET_DW] = {
      0x00011000,           0xc0023f00, LOW_HIGH(sampler_queue.indirect),
      0x00800000 | size_dw, 10,         [14] = LOW_HIGH(sampler_queue.signal),
   };

   memcpy(sampler_queue.indirect, packets, size_dw * sizeof(*packets));
   submit_and_wait(&sampler_queue, packet);
   return 0;
}

static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   const int error = posix_memalign(&out->map, PAGE_B, size_B);

   if (!error)
      out->gpu_address = (uintptr_t)memset(out->map, 0xcd, size_B);
   return -error;
}

static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
   free(buffer->map);
}

static int
set_store(void *data, enum gpuprof_pc_method method, uint64_t gpu_address)
{
   static const uint32_t handler[1] __attribute__((aligned(256)));
   struct kfd_ioctl_set_trap_handler_args args = {(uintptr_t)handler, (uintptr_t)trap_memory,
                                                  gpu_id};

   trap_memory[method] = gpu_address;
   return ioctl(kfd_fd, AMDKFD_IOC_SET_TRAP_HANDLER, &args) ? -errno : 0;
}

static void
on_data(void *data, const void *records, size_t num_records, uint64_t num_lost)
{
   num_delivered += num_records;
   num_dropped += num_lost;
   num_deliveries++;
   check(gpuprof_writer_add_pc_records(writer, 0, records, num_records, num_lost));
}

static uint64_t
find_descriptor(Elf *elf, const char *kernel)
{
   char name[256];
   GElf_Shdr header;
   GElf_Sym symbol;

   snprintf(name, sizeof(name), "%s.kd", kernel);
   for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
      if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
         continue;
      for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
         if (!strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), name))
            return symbol.st_value;
      }
   }
   require(false, name);
   return 0;
}

/* Returns the kernel's descriptor. */
static const void *
load_kernel(const char *path, const char *kernel)
{
   static char image[MAX_IMAGE_B] __attribute__((aligned(PAGE_B)));
   struct gpuprof_code_desc code = {
      .struct_size = sizeof(code),
      .id = 1,
      .name = path,
      .has_load_address = true,
      .load_address = (uintptr_t)image,
   };
   GElf_Phdr segment;

   elf_version(EV_CURRENT);
   Elf *elf = elf_begin(open(path, O_RDONLY), ELF_C_READ_MMAP, NULL);
   const char *bytes = elf_rawfile(elf, &code.elf_size_B);
   require(bytes, path);
   code.elf = bytes;

   for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
      require(segment.p_vaddr + segment.p_memsz <= sizeof(image), "segment");
      if (segment.p_type == PT_LOAD)
         memcpy(image + segment.p_vaddr, bytes + segment.p_offset, segment.p_filesz);
   }
   check(gpuprof_writer_load_pc_code(writer, 0, &code));

   const void *descriptor = image + find_descriptor(elf, kernel);
   elf_end(elf);
   return descriptor;
}

static void
create_writer(const char *path, const struct gpuprof_pc_device_info *info,
              const struct gpuprof_sampler_desc *settled)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), path, .force = true};
   const struct gpuprof_pc_source source = {
      .struct_size = sizeof(source),
      .target = info->target,
      .method = settled->method,
      .unit = settled->unit,
      .interval = settled->interval,
      .timestamp_hz = info->timestamp_hz,
      .flags = info->simulated ? GPUPROF_FLAG_SIMULATED : 0,
   };

   check(gpuprof_writer_create_for_pc_samples(&desc, &logger, &writer));
   check(gpuprof_writer_add_pc_source(writer, &source));
}

static void
print_counts(const struct gpuprof_pc_device_info *info)
{
   printf("{\"target\": \"%s\", \"xccs\": %u, \"records\": %" PRIu64 ", \"lost\": %" PRIu64
          ", \"deliveries\": %" PRIu64 "}\n",
          info->target, info->num_xccs, num_delivered, num_dropped, num_deliveries);
}

int
main(int argc, char **argv)
{
   struct gpuprof_pc_device *device;
   struct gpuprof_sampler *sampler;

   require(argc == 8, "usage");
   open_kfd();
   create_queue(&work_queue);
   create_queue(&sampler_queue);

   const struct gpuprof_kfd_desc runtime = {
      .struct_size = sizeof(runtime),
      .kfd_fd = kfd_fd,
      .gpu_id = gpu_id,
      .create_buffer = create_buffer,
      .destroy_buffer = destroy_buffer,
      .run_packets = run_packets,
      .set_store = set_store,
   };
   const bool is_stochastic = !strcmp(argv[4], "stochastic");
   const struct gpuprof_sampler_desc desc = {
      .struct_size = sizeof(desc),
      .method = is_stochastic ? GPUPROF_PC_STOCHASTIC : GPUPROF_PC_HOST_TRAP,
      .unit = is_stochastic ? GPUPROF_PC_CYCLES : GPUPROF_PC_MICROSECONDS,
      .interval = strtoull(argv[5], NULL, 0),
      .buffer_size_B = strtoull(argv[6], NULL, 0),
      .on_data = on_data,
   };

   check(gpuprof_pc_device_open_kfd(&runtime, &logger, &device));
   check(gpuprof_sampler_create(device, &desc, &sampler));
   create_writer(argv[3], gpuprof_pc_device_get_info(device), gpuprof_sampler_get_desc(sampler));
   const void *kernel = load_kernel(argv[1], argv[2]);
   const uint32_t num_waves = strtoul(argv[7], NULL, 0);

   check(gpuprof_sampler_start(sampler));
   dispatch(kernel, num_waves / 2);
   check(gpuprof_sampler_stop(sampler));
   dispatch(kernel, num_waves);
   check(gpuprof_sampler_start(sampler));
   dispatch(kernel, num_waves - num_waves / 2);
   gpuprof_sampler_destroy(sampler);

   print_counts(gpuprof_pc_device_get_info(device));
   gpuprof_pc_device_close(device);
   return gpuprof_writer_close(writer) != 0;
}
