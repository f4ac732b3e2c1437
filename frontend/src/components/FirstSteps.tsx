import { Box, Stack, Text } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import type { ReactNode } from "react";
import classes from "./FirstSteps.module.css";
import { Section } from "./Section";

const steps = [
  ["project", "Create a project", "It starts with an environment named default."],
  ["server", "Add an MCP server", "Give its URL or its command, or import the file that your agent uses today."],
  [
    "secret",
    "Sign in to it, or store its credential",
    "Skip this if it needs none. The gateway adds it, so it never enters a task.",
  ],
  ["test", "Test the connection", "See that it answers, and which tools it offers."],
  ["run", "Run your agent", "One command launches a task and starts the agent with its servers."],
] as const;

type Step = (typeof steps)[number][0];

interface Props {
  done: Partial<Record<Step, boolean>>;
  controls: Partial<Record<Step, ReactNode>>;
  actions?: ReactNode;
  children?: ReactNode;
}

/** The way from an empty installation to a running agent. It begins on the home page and goes on in the environment. */
export function FirstSteps({ done, controls, actions, children }: Props) {
  return (
    <Section title="Get started" description="Five steps to a running agent." actions={actions}>
      <Stack gap="sm">
        <ol className={classes.steps}>
          {steps.map(([step, title, hint], index) => (
            <li key={step} className={classes.step}>
              <span className={classes.mark} data-tone={done[step] ? "good" : "neutral"}>
                {done[step] ? <IconCheck size={14} stroke={2.5} role="img" aria-label="Done" /> : index + 1}
              </span>
              <Box flex="1 1 10rem" miw={0}>
                <Text fw={550} size="sm">
                  {title}
                </Text>
                <Text size="xs" c="dimmed">
                  {hint}
                </Text>
              </Box>
              {controls[step]}
            </li>
          ))}
        </ol>
        {children}
      </Stack>
    </Section>
  );
}
