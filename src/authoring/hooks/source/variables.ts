/** What a variable can hold. */
import type * as t from "@babel/types";
import { isStepped } from "./changes.ts";
import { itemsOf, membersOf } from "./contents.ts";
import { keyOf, nameOf } from "./expressions.ts";
import { type Frame, frameAt, type Value } from "./frames.ts";
import { assignedTo } from "./scope.ts";
import { isFunction, type Node, parentOf, sourceOf } from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

export function valuesOfVariable(tracer: Tracer, binding: t.Identifier, from: Frame | undefined): Value[] {
  if (isStepped(binding)) return [{ node: binding, frame: from }];
  const later = assignedTo(binding).filter((node) => parentOf(node)?.type === "AssignmentExpression");
  return [
    ...givenTo(tracer, binding, frameAt(binding, from)),
    ...later.flatMap((node) => tracer.values({ node, frame: frameAt(node, from) })),
  ];
}

/** What a declared name, or a pattern around it, starts out with. */
function givenTo(tracer: Tracer, node: Node, frame: Frame | undefined): Value[] {
  const stop = { node, frame };
  const parent = parentOf(node);
  const part = (pattern: Node | undefined, key: string | undefined): Value[] =>
    pattern ? membersOf(tracer, givenTo(tracer, pattern, frame), key, stop) : [];
  if (isFunction(parent)) {
    const index = (parent.params as Node[]).indexOf(node);
    if (index < 0)
      return [{ node: parent, frame: frame?.fn === parent ? frame.outer : frameAt(parent, frame) }];
    return frame?.fn === parent ? frame.argument(index) : [stop];
  }
  switch (parent?.type) {
    case "ObjectProperty":
      return part(parentOf(parent), keyOf(parent));
    case "ArrayPattern":
      return part(parent, String((parent.elements as (Node | null)[]).indexOf(node)));
    case "AssignmentPattern": {
      const given = givenTo(tracer, parent, frame);
      return given.length > 0 ? given : tracer.values({ node: parent.right, frame });
    }
    case "TSParameterProperty":
      return givenTo(tracer, parent, frame);
    case "VariableDeclarator": {
      if (parent.init) return tracer.values({ node: parent.init, frame });
      const loop = parentOf(parentOf(parent) ?? parent);
      if (loop?.type === "ForOfStatement") return itemsOf(tracer, { node: loop.right, frame });
      return loop?.type === "ForInStatement" ? [stop] : [];
    }
    case "ClassDeclaration":
    case "TSEnumDeclaration":
      return [{ node: parent, frame }];
    case "ImportSpecifier":
    case "ImportDefaultSpecifier":
    case "ImportNamespaceSpecifier":
      return importedBy(tracer, parent, frame) ?? [stop];
    default:
      return [stop];
  }
}

function importedBy(tracer: Tracer, specifier: Node, frame: Frame | undefined): Value[] | undefined {
  const declaration = parentOf(specifier) as t.ImportDeclaration;
  const source = tracer.modules.imported(sourceOf(specifier), declaration.source.value);
  if (!source) return undefined;
  if (specifier.type === "ImportNamespaceSpecifier") return [{ node: source.program, frame }];
  return tracer.exported(
    source,
    specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default",
  );
}
