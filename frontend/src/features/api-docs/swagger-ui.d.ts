declare module "swagger-ui-dist/swagger-ui-es-bundle.js" {
  export default function SwaggerUI(options: { domNode: HTMLElement } & Record<string, unknown>): {
    specActions: { updateSpec(json: string): void };
  };
}
