import { Input } from "@mantine/core";
import { bindingRoute, bindingWarnings, saveBinding } from "@/api/bindings";
import { absent, client, ifMatch } from "@/api/client";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { ConfirmDialog } from "@/components/ConfirmDialog";
import { InlineForm } from "@/components/InlineForm";
import { Section } from "@/components/Section";
import { HistoryButton } from "@/components/server/HistoryButton";
import { BindingDrifts } from "@/components/server/ToolDrifts";
import { ToolPicker } from "@/components/tools/ToolPicker";
import { useRulesForm } from "@/components/tools/useRulesForm";
import { useWarnings } from "@/hooks/useWarnings";
import { paths } from "@/lib/paths";
import { finishedRows, unfinishedRows } from "@/lib/rows";
import { hasRules } from "@/lib/toolRules";
import { OverlayFields } from "./OverlayFields";
import { type RefView, targetKey, targetOf, useTargets } from "./refQueries";
import { TargetSelect } from "./TargetSelect";

interface Props {
  context: RefView;
  denied?: string;
  entry?: Schema<"LedgerEntry">;
  binding?: Schema<"Binding">;
  /** What a test in this context found. */
  tools?: Schema<"Tool">[];
  onChanged: () => void;
}

function connected(
  { target, overlay, tools, deniedTools }: Schema<"BindingSpec">,
  readyRows = finishedRows,
): Schema<"BindingSpec"> {
  const rows = {
    env: readyRows("overlay.env", overlay?.env),
    headers: readyRows("overlay.headers", overlay?.headers),
    variables: readyRows("overlay.variables", overlay?.variables),
  };
  return { enabled: true, target, overlay: { ...overlay, ...rows }, tools, deniedTools };
}

export function BindingForm({ context, denied, entry, binding, tools, onChanged }: Props) {
  const { project, environment, ref } = context;
  const targets = useTargets(project);
  const winner = entry?.server?.scope === "environment" ? undefined : entry?.server;
  const { form, onAccepted } = useRulesForm({
    initial: {
      enabled: binding?.enabled,
      target: binding?.target ?? (winner && targetOf(winner)) ?? entry?.recommended,
      overlay: binding?.overlay,
      tools: binding?.tools,
      deniedTools: binding?.deniedTools,
    },
    revision: binding?.revision ?? absent,
    save: (values, headers) => saveBinding(context, connected(values), headers),
    onSaved: onChanged,
  });
  const { values, set, error } = form;
  const { warning } = useWarnings(
    values,
    (draft) => bindingWarnings(context, connected(draft, unfinishedRows)),
    !denied && !!values.overlay,
  );
  const target = targets.data?.find((server) => values.target && targetKey(server) === targetKey(values.target));
  const request = (dryRun?: boolean) => ({
    params: { path: { project, ref }, query: { dryRun } },
    headers: ifMatch(binding?.revision ?? absent),
  });
  const saveOptOut = (dryRun?: boolean) =>
    client.PUT(bindingRoute, { ...request(dryRun), body: { ...binding, enabled: false } });
  const removeBinding = (dryRun?: boolean) => client.DELETE(bindingRoute, request(dryRun));

  function startOver() {
    form.reset();
    onChanged();
  }
  const optOut = (close: () => void) => (
    <ConfirmDialog
      title={`Opt out of ${ref}?`}
      confirmLabel="Opt out"
      check={() => saveOptOut(true)}
      action={() => saveOptOut()}
      onDone={startOver}
      onClose={close}
    >
      No new task of this project gets it. Any overlay is kept for when you connect again.
    </ConfirmDialog>
  );
  const remove = (close: () => void) => (
    <ConfirmDialog
      title={`Remove the binding of ${ref}?`}
      confirmLabel="Remove"
      check={() => removeBinding(true)}
      action={() => removeBinding()}
      onDone={startOver}
      onClose={close}
    >
      Its overlay is lost, and the first enabled server of this name wins again, with its own values.
    </ConfirmDialog>
  );
  const actions = (
    <>
      {binding?.enabled !== false && (
        <ActionButton variant="default" denied={denied} dialog={optOut}>
          Opt out
        </ActionButton>
      )}
      {binding && (
        <ActionButton variant="default" denied={denied} dialog={remove}>
          Remove binding
        </ActionButton>
      )}
    </>
  );
  // A test's tools are those of the server that was tested.
  const isTested = target && entry?.server && targetKey(target) === targetKey(entry.server);
  const history = paths.audit({ action: "binding", target: ref, project });
  return (
    <>
      {binding && <BindingDrifts project={project} binding={binding} denied={denied} onAccepted={onAccepted} />}
      <Section
        actions={binding && <HistoryButton project={project} to={history} size="xs" />}
        plain
        title="Binding"
        description={
          binding?.enabled === false && !values.target
            ? "Remove the binding to end the opt-out, or choose a target and connect."
            : "It overrides precedence in all of this project's environments, for new tasks."
        }
      >
        <InlineForm
          form={form}
          denied={denied}
          submitLabel={binding?.enabled ? "Save binding" : "Connect"}
          actions={actions}
        >
          <TargetSelect
            refName={ref}
            servers={targets.data?.filter(({ projects }) => !projects?.length || projects.includes(project))}
            value={values.target}
            error={error("target") ?? targets.error?.message}
            onChange={(chosen) => set({ target: chosen })}
          />
          {(target || values.overlay) && (
            <OverlayFields
              target={target}
              overlay={values.overlay ?? {}}
              secrets={{ project, environment }}
              error={error}
              warning={warning}
              onChange={(overlay) => set({ overlay })}
            />
          )}
          {(target?.delivery === "gateway" || hasRules(values)) && (
            <Input.Wrapper label="Narrow its tools" labelElement="div" error={error("tools") ?? error("deniedTools")}>
              <ToolPicker
                tools={isTested ? tools : undefined}
                value={values}
                above={[target ?? {}]}
                denied={denied}
                onChange={set}
              />
            </Input.Wrapper>
          )}
        </InlineForm>
      </Section>
    </>
  );
}
