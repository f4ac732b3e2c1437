import { Button, Text } from "@mantine/core";
import { useRef } from "react";
import { useMe, useProject } from "@/api/queries";
import { addServer, homeFor, type Saved, serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { useForm } from "@/hooks/useForm";
import { useWarnings } from "@/hooks/useWarnings";
import { type ConnectTarget, connecting, serverTarget } from "@/lib/connecting";
import type { OAuthField } from "@/lib/oauth";
import { holds } from "@/lib/permissions";
import { unfinishedRows } from "@/lib/rows";
import { draftOf, specOf, suggestedName } from "@/lib/serverSpec";
import { ImpactSummary } from "./ImpactSummary";
import { ServerFields } from "./ServerFields";

interface Props {
  home: Home;
  /** The server to edit. Without it, one is added. */
  server?: Schema<"Server">;
  /** The OAuth setting that kept `target` from being connected. The form opens there, and connects once it is saved. */
  mending?: { field: OAuthField; message: string; target: ConnectTarget };
  onSaved?: (server: Saved) => void;
  onClose: () => void;
}

export function ServerDialog({ home, server, mending, onSaved, onClose }: Props) {
  const mayTrust = holds(useMe(), "catalog:trust");
  const addsCommands = holds(useProject(home.project).data, "projects:admin") && !server;
  /** Set by the buttons that save and go no further, or trust too. */
  const pressed = useRef<"save" | "trust">(undefined);
  // A shared account belongs to an environment, and the platform's catalog has none.
  const connects = ({ transport, oauth }: Schema<"ServerSpec">) =>
    transport !== "stdio" && (!!mending || (!server && !(home.scope === "platform" && oauth?.account === "shared")));
  const named = (draft: Schema<"ServerSpec">) =>
    server || draft.name.trim() || draft.transport === "stdio" ? draft : { ...draft, name: suggestedName(draft.url) };
  const form = useForm({
    initial: draftOf(server ?? { name: "", enabled: home.scope !== "platform" }),
    revision: server?.revision,
    async save(draft, headers) {
      const trust = pressed.current === "trust" || undefined;
      const connect = !pressed.current && connects(draft);
      pressed.current = undefined;
      const spec = specOf(named(draft));
      const saved = await (server
        ? serversIn(home).replace(server.name, spec, headers, { trust })
        : addServer(home, spec, trust));
      return { saved, connect };
    },
    onSaved({ saved, connect }) {
      onClose();
      onSaved?.(saved);
      if (!connect) return;
      const target =
        mending && !mending.target.home ? mending.target : serverTarget(saved, mending?.target.environment);
      connecting.begin({ target, turnOn: "ifAsked" });
    },
  });
  const { values } = form;
  const { warning, trustMeans } = useWarnings(
    values,
    (draft) => serversIn(homeFor(home, draft)).warnings(specOf(named(draft), unfinishedRows), server?.name),
    (form.dirty || !!server) && !form.saving,
  );
  // Most new URLs need no trust. One at a private address is offered for review when Connect finds that out.
  const offersTrust =
    mayTrust && (!!server || !!trustMeans || home.scope === "platform" || values.transport === "stdio");

  function saveButton(choice: "save" | "trust", label: string) {
    function press() {
      pressed.current = choice;
      form.submit();
    }
    return (
      <Button variant="default" disabled={form.saving} onClick={press}>
        {label}
      </Button>
    );
  }

  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : "Add MCP server"}
      size={680}
      submitLabel={connects(values) ? "Connect" : "Save"}
      form={form}
      note={mending && <Notice tone="info">{mending.message}</Notice>}
      onClose={onClose}
      aside={
        <Text size="xs" c="dimmed" visibleFrom="xs">
          {!server && connects(values) ? "Connect turns OAuth on if needed." : "Changes reach new tasks only."}
        </Text>
      }
      actions={
        <>
          {offersTrust && saveButton("trust", "Save and trust")}
          {connects(values) && saveButton("save", "Save")}
        </>
      }
    >
      {server?.enabled && values.enabled === false && (
        <Notice role="status" title="It stays configured, and new tasks skip it">
          <ImpactSummary server={server} />
        </Notice>
      )}
      <ServerFields
        form={form}
        home={home}
        warning={warning}
        offersCommand={home.scope !== "environment" || addsCommands}
        suggestedName={named(values).name}
        focus={mending?.field ?? (server ? "name" : "url")}
      />
      {mayTrust && trustMeans && (
        <Text size="xs" c="dimmed">
          {trustMeans}
        </Text>
      )}
    </FormDialog>
  );
}
