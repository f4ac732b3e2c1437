import { Group, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { Outlet, useLocation } from "react-router";
import { ActionButton } from "@/components/ActionButton";
import { CopyBlock } from "@/components/CopyBlock";
import { CallFilters } from "@/components/calls/CallFilters";
import { Dialog } from "@/components/Dialog";
import { ProjectFilter, SelectFilter, TextFilter } from "@/components/Filters";
import { PageHeader } from "@/components/PageHeader";
import { paths } from "@/lib/paths";
import { PeriodPicker } from "./PeriodPicker";
import { exportCommand, useCallSearch } from "./search";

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
        <CallFilters />
        {search.task && <SelectFilter param="task" label="Task" />}
      </Group>
      <Outlet />
    </>
  );
}
