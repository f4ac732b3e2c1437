import { Button, Text } from "@mantine/core";
import { useRef } from "react";
import { useMe } from "@/api/queries";
import { serversIn } from "@/api/servers";
import type { Home, Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { useForm } from "@/hooks/useForm";
import { useWarnings } from "@/hooks/useWarnings";
import { type ConnectTarget, connecting, serverTarget } from "@/lib/connecting";
import type { OAuthField } from "@/lib/oauth";
import { denial } from "@/lib/permissions";
import { unfinishedRows } from "@/lib/rows";
import { draftOf, specOf, suggestedName } from "@/lib/serverSpec";
import { ImpactSummary } from "./ImpactSummary";
import { ServerFields } from "./ServerFields";
import { TrustNote } from "./TrustNote";

interface Props {
  home: Home;
  /** The server to edit. Without it, one is added. */
  server?: Schema<"Server">;
  /** The OAuth setting that kept `target` from being connected. The form opens there, and connects once it is saved. */
  mending?: { field: OAuthField; message: string; target: ConnectTarget };
  onSaved?: (server: Schema<"Server">) => void;
  onClose: () => void;
}

export function ServerDialog({ home, server, mending, onSaved, onClose }: Props) {
  const servers = serversIn(home);
  const mayTrust = !denial(useMe(), "catalog:trust");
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
      const query = { trust: pressed.current === "trust" || undefined };
      const connect = !pressed.current && connects(draft);
      pressed.current = undefined;
      const spec = specOf(named(draft));
      const saved = await (server ? servers.replace(server.name, spec, headers, query) : servers.create(spec, query));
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
  const warning = useWarnings(
    values,
    (draft) => servers.warnings(specOf(named(draft), unfinishedRows), server?.name),
    (form.dirty || !!server) && !form.saving,
  );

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
          {mayTrust && saveButton("trust", "Save and trust")}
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
        suggestedName={named(values).name}
        focus={mending?.field ?? (server ? "name" : "url")}
      />
      {mayTrust && <TrustNote home={home} spec={specOf(values, unfinishedRows)} />}
    </FormDialog>
  );
}
