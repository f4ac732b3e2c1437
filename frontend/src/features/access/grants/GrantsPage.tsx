import { ProjectFilter, TextFilter } from "@/components/Filters";
import { useSearchParam } from "@/hooks/useSearchParam";
import { GrantTable } from "./GrantTable";

export function GrantsPage() {
  const [project] = useSearchParam("project");
  const [user] = useSearchParam("user");
  const [team] = useSearchParam("team");
  return (
    <GrantTable
      filter={{ project, user, team }}
      filters={
        <>
          <ProjectFilter />
          <TextFilter param="user" label="User's email" width={180} />
          <TextFilter param="team" label="Team" width={130} />
        </>
      }
    />
  );
}
