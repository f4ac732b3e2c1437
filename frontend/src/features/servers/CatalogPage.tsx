import { PageHeader } from "@/components/PageHeader";
import { ServerTable } from "@/components/server/ServerTable";

export function CatalogPage() {
  return (
    <>
      <PageHeader
        title="MCPs"
        description="The platform catalog. A server here is offered to every project once a global admin has trusted and enabled it."
      />
      <ServerTable home={{ scope: "platform" }}>
        Add a server once, review it, and let each project bind to it with its own credentials.
      </ServerTable>
    </>
  );
}
