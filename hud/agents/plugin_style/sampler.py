"""Events like those that a plugin sends, and hooks started as it starts them."""

import os
from abc import abstractmethod

from hud.agents.plugin_style.hook_io import EVENTS
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Launch, Payload, SampleContext, Sampler, common_fields


class PluginStyleSampler(Sampler):
    stdin_end = ""
    stdin_is_socket = True
    follows_cd = False

    @abstractmethod
    def tool_input(self, tool: str, context: SampleContext) -> Payload: ...

    @abstractmethod
    def raw_event(self, event: str, tool: str, context: SampleContext) -> Payload:
        """The client's own, which the plugin sends as `event`."""

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        return Launch(["/bin/sh", "-c", hook.command], dict(os.environ))

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        payload = common_fields(event, context)
        payload["event"] = self.raw_event(event, tool, context)
        if event == EVENTS.prompt:
            payload["prompt"] = context.prompt
        if event in EVENTS.tool_events:
            payload.update(tool_name=tool, tool_input=self.tool_input(tool, context), tool_use_id="call_1")
        return payload
