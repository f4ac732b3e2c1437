import { Button, Group, Select, SimpleGrid, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { useProjects } from "@/api/queries";
import { checkSignIn } from "@/api/queryClient";
import type { Schema } from "@/api/types";
import { ActionButton } from "@/components/ActionButton";
import { Notice } from "@/components/Notice";
import { ProblemNotice } from "@/components/ProblemNotice";
import { Section } from "@/components/Section";
import { count } from "@/lib/format";
import { listOf } from "@/lib/paths";
import { ItemCard } from "./ItemCard";
import type { Item } from "./plan";
import { askFor, saveItem } from "./saveItem";
import { type Destination, useDestination } from "./useDestination";

export function Review({ found, onBack }: { found: Schema<"ImportedServer">[]; onBack: () => void }) {
  const destination = useDestination();
  const { project, environment } = destination.home;
  const [items, setItems] = useState<Item[]>(() =>
    found.map((server) => ({ ...server, chosen: true, keptLiteral: [] })),
  );
  const update = (index: number, edits: Partial<Item>) =>
    setItems((current) => current.map((item, at) => (at === index ? { ...item, ...edits } : item)));
  const waiting = items.filter((item) => item.chosen && !item.saved);
  const savedCount = items.filter((item) => item.saved).length;
  const failedCount = waiting.filter((item) => item.error).length;
  const save = useMutation({
    async mutationFn() {
      const inProject: string[] = [];
      for (const [index, item] of items.entries()) {
        if (!waiting.includes(item)) continue;
        try {
          const saved = await saveItem(item, destination);
          update(index, { saved, error: undefined });
          if (saved.scope === "project") inProject.push(saved.name);
        } catch (error) {
          update(index, { error });
          checkSignIn(error);
        }
      }
      if (project && environment && inProject.length > 0) await askFor(project, environment, inProject);
    },
  });
  return (
    <Stack>
      <DestinationFields destination={destination} />
      {items.map((item, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes order, and names can be edited
        <ItemCard key={index} item={item} destination={destination} onChange={(edits) => update(index, edits)} />
      ))}
      <ProblemNotice error={save.error} />
      {save.isSuccess && (
        <Notice role="status" tone={failedCount > 0 ? "warn" : "good"} title={`Saved ${count(savedCount, "server")}`}>
          {failedCount > 0 && `${count(failedCount, "server")} could not be saved. The reason is beside each.`}
        </Notice>
      )}
      <Group gap="xs">
        {waiting.length > 0 && (
          <ActionButton denied={destination.denied} loading={save.isPending} onClick={save.mutate}>
            Save {count(waiting.length, "server")}
          </ActionButton>
        )}
        {savedCount > 0 && (
          <Button component={Link} to={listOf(destination.home).to} variant={waiting.length > 0 ? "default" : "filled"}>
            Done
          </Button>
        )}
        <Button variant="default" onClick={onBack}>
          Back to the file
        </Button>
      </Group>
    </Stack>
  );
}

function DestinationFields({ destination }: { destination: Destination }) {
  const { home, environments, secretHome } = destination;
  const projects = useProjects().data?.map(({ name }) => ({ value: name, label: `Project ${name}` })) ?? [];
  const names = environments.map(({ name }) => name);
  return (
    <Section title="Destination">
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <Select
          label="Save to"
          searchable
          limit={50}
          data={[{ value: "", label: "The platform catalog" }, ...projects]}
          value={home.project ?? ""}
          onChange={destination.setProject}
        />
        {home.project && (
          <Select
            label="Environment"
            data={[{ value: "", label: "None: project servers" }, ...names]}
            value={home.environment ?? ""}
            onChange={destination.setEnvironment}
          />
        )}
        {home.scope === "project" && (
          <Select
            label="Store secrets in"
            data={names}
            value={secretHome?.name ?? null}
            onChange={destination.setSecretsIn}
          />
        )}
      </SimpleGrid>
    </Section>
  );
}
