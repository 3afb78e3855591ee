/* SPDX-License-Identifier: MIT */

#include "common/event.h"

#include <stdio.h>
#include <string.h>

bool
gp_event_covers(const struct gp_event *event, const struct gp_event *signal)
{
   return event->id == signal->id &&
          (event->instance == GP_ALL_INSTANCES || event->instance == signal->instance) &&
          strcmp(event->block, signal->block) == 0;
}

const char *
gp_event_get_name(const struct gp_event *event, char name[GP_EVENT_NAME_B])
{
   if (event->instance == GP_WHOLE_CHIP) {
      snprintf(name, GP_EVENT_NAME_B, "%s", event->block);
      return name;
   }

   const int length = snprintf(name, GP_EVENT_NAME_B, "%s:0x%x", event->block, event->id);

   if (event->instance != GP_ALL_INSTANCES)
      snprintf(name + length, GP_EVENT_NAME_B - length, "@%u", event->instance);
   return name;
}
