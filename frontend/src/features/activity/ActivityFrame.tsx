import { Group, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { Outlet, useLocation } from "react-router";
import { ActionButton } from "@/components/ActionButton";
import { CopyBlock } from "@/components/CopyBlock";
import { outcomes } from "@/components/calls/columns";
import { errorOutcomes } from "@/components/calls/series";
import { Dialog } from "@/components/Dialog";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { PageHeader } from "@/components/PageHeader";
import { paths } from "@/lib/paths";
import { PeriodPicker } from "./PeriodPicker";
import { exportCommand, useCallSearch } from "./search";

const outcomeOptions = [
  { value: errorOutcomes, label: "Any error" },
  ...Object.entries(outcomes).map(([value, { label }]) => ({ value, label })),
];

/** What the charts and the list of calls share: the period and the filters. */
export function ActivityFrame() {
  const search = useCallSearch();
  const { search: query } = useLocation();
  return (
    <>
      <PageHeader
        title="Activity"
        description="The tool calls of the tasks that you may see. Arguments and results are never kept."
        tabs={[
          { label: "Charts", to: paths.activity() + query },
          { label: "Calls", to: paths.calls() + query },
        ]}
        actions={
          <ActionButton
            variant="default"
            icon={IconDownload}
            dialog={(close) => (
              <Dialog title="Export these calls" onClose={close}>
                <Text size="sm">This command writes all of them as CSV:</Text>
                <CopyBlock label="the export command">{exportCommand(search)}</CopyBlock>
              </Dialog>
            )}
          >
            Export
          </ActionButton>
        }
      />
      <Group gap="xs" mb="sm">
        <PeriodPicker />
        <ProjectFilter />
        {search.environment && <SelectFilter param="environment" label="Environment" />}
        <TextFilter param="user" label="User's email" width={190} />
        <TextFilter param="server" label="Server" width={130} />
        <TextFilter param="tool" label="Tool" />
        <SelectFilter param="outcome" label="Outcome" options={outcomeOptions} />
        {search.task && <SelectFilter param="task" label="Task" />}
      </Group>
      <Outlet />
    </>
  );
}
