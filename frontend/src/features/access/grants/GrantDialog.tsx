import { Autocomplete, SegmentedControl, Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { allPages, client } from "@/api/client";
import { fieldError } from "@/api/problem";
import type { Schema } from "@/api/types";
import { FormDialog } from "@/components/FormDialog";
import { PlaceFields } from "@/components/PlaceFields";
import { ProblemNotice } from "@/components/ProblemNotice";
import { UserInput } from "@/components/UserInput";
import { useForm } from "@/hooks/useForm";
import { useUsersDenial } from "../AccessFrame";
import { allRoles } from "../roles/allRoles";

export type GrantFilter = Pick<Schema<"GrantSpec">, "project" | "user" | "team">;

interface Props {
  /** The grant to edit. Without it, one is added. */
  grant?: Schema<"Grant">;
  initial?: GrantFilter;
  fixed: GrantFilter;
  onClose: () => void;
}

export function GrantDialog({ grant, initial, fixed, onClose }: Props) {
  const start: Partial<Schema<"GrantSpec">> = grant ?? initial ?? {};
  const { user = "", team = "", role = "viewer", project, environment } = start;
  const [kind, setKind] = useState(team ? "Team" : "User");
  const roles = useQuery({ queryKey: ["all-roles"], queryFn: () => allRoles() });
  const teams = useQuery({
    queryKey: ["all-teams"],
    queryFn: () => allPages((query) => client.GET("/teams", { params: { query } })),
    enabled: !useUsersDenial() && kind === "Team",
  });
  const form = useForm({
    // The whole installation is too much to give by an oversight, so it has to be chosen. An empty project is that choice.
    initial: { user, team, role, project: grant ? (project ?? "") : project, environment },
    revision: grant?.revision,
    async save({ user, team, ...rest }, headers) {
      if (rest.project === undefined) throw fieldError("project", "choose a project, or the whole installation");
      const body = kind === "Team" ? { ...rest, team: team.trim() } : { ...rest, user };
      if (!grant) return client.POST("/grants", { body });
      return client.PUT("/grants/{id}", { params: { path: { id: grant.id } }, body, headers });
    },
    onSaved: onClose,
  });
  const { values, set, error } = form;
  const title = `${grant ? "Edit" : "Add"} ${fixed.project ? "member" : "grant"}`;
  return (
    <FormDialog title={title} form={form} submitLabel={grant ? "Save" : "Add"} onClose={onClose}>
      {!fixed.user && (
        <>
          <SegmentedControl aria-label="Grant to" flex="none" data={["User", "Team"]} value={kind} onChange={setKind} />
          {kind === "User" ? (
            <UserInput
              label="User's email"
              value={values.user}
              error={error("user")}
              onChange={(email) => set({ user: email })}
            />
          ) : (
            <Autocomplete
              label="Team's name"
              limit={8}
              data={teams.data?.map(({ name }) => name)}
              value={values.team}
              error={error("team")}
              onChange={(name) => set({ team: name })}
            />
          )}
        </>
      )}
      <Select
        label="Role"
        description={roles.data?.find(({ name }) => name === values.role)?.permissions.join(", ")}
        data={roles.data?.map(({ name }) => name) ?? [values.role]}
        value={values.role}
        error={error("role")}
        onChange={(name) => name && set({ role: name })}
      />
      <PlaceFields
        anywhere="The whole installation"
        fixedProject={!!fixed.project}
        unchosen={values.project === undefined}
        value={values}
        error={error}
        onChange={({ project = "", environment }) => set({ project, environment })}
      />
      <ProblemNotice error={roles.error} />
    </FormDialog>
  );
}
