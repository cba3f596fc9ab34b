declare module "jmespath" {
  type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

  export type Query =
    | { type: "Field"; name: string }
    | { type: "Index"; value: number }
    | { type: "Slice"; children: [number | null, number | null, number | null] }
    | { type: "Literal"; value: Json }
    | { type: "Identity" | "Current" }
    | { type: "Flatten" | "NotExpression" | "ExpressionReference"; children: [Query] }
    | {
        type:
          | "Subexpression"
          | "IndexExpression"
          | "Pipe"
          | "Projection"
          | "ValueProjection"
          | "OrExpression"
          | "AndExpression";
        children: [Query, Query];
      }
    | { type: "FilterProjection"; children: [Query, Query, Query] }
    | { type: "Comparator"; name: "EQ" | "NE" | "LT" | "LTE" | "GT" | "GTE"; children: [Query, Query] }
    | { type: "MultiSelectList"; children: Query[] }
    | { type: "MultiSelectHash"; children: { name: string; value: Query }[] }
    | { type: "Function"; name: string; children: Query[] };

  export function compile(query: string): Query;
}
