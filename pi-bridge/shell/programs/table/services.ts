/** The clients of containers, clusters, clouds and forges. */
import { entryIn } from "../../names.ts";
import { kubectl } from "../clients.ts";
import { synchronise } from "../copying.ts";
import { formatter } from "../formatting.ts";
import { elsewhere } from "../launching.ts";
import { withSubcommands, type Program, type Programs } from "../program.ts";
import { guess } from "../unlisted.ts";

export function services(): Programs {
  const inContainer: Program = {
    options:
      "e|env= env-file< u|user= w|workdir= v|volume= p|publish= name= network= entrypoint= platform= mount= c|container= n|namespace=",
    wraps: 1,
    does: elsewhere,
  };
  const cluster: Program = {
    options:
      "n|namespace= f|filename|values< from-file= from-env-file< context|kube-context= o|output= l|selector= A|all-namespaces",
    opaque: true,
    does: kubectl,
  };
  const forge: Program = {
    options: "R|repo= t|title= b|body= F|body-file< f|env-file= D|dir+",
    opaque: true,
  };
  return {
    "docker podman": docker(inContainer),
    kubectl: withSubcommands(cluster, "apply create replace patch edit scale drain cordon rollout", {
      delete: { ...cluster, each: 1, nameIn: kindIn },
      exec: inContainer,
      cp: { options: "n|namespace= c|container=", recursive: true, does: synchronise },
    }),
    helm: withSubcommands({ ...cluster, does: guess }, "install upgrade rollback", {
      "uninstall|delete|del|un": { ...cluster, each: 0 },
    }),
    "terraform tofu": withSubcommands(
      { options: "chdir@ var-file< out>", oneDash: true, opaque: true },
      "plan apply destroy import taint state workspace",
      { fmt: { oneDash: true, does: formatter({ takes: "tf tfvars", checks: "check" }) } },
    ),
    gh: withSubcommands(forge, "api", {
      "pr issue repo release workflow run": withSubcommands(
        forge,
        "create|new merge close delete edit comment review run",
      ),
      gist: { ...forge, does: guess },
      "secret variable": { ...forge, options: "R|repo= b|body= f|env-file<" },
    }),
    ...storage(),
  };
}

/** Kubernetes takes a kind of object by several names, alone or before `/name`. */
function kindIn(word: string): string {
  const [kind = ""] = word.split("/");
  const kinds =
    "namespace|namespaces|ns pod|pods|po deployment|deployments|deploy service|services|svc secret|secrets";
  return entryIn(kinds, kind)?.split("|")[0] ?? kind;
}

function docker(inContainer: Program): Program {
  const plain: Program = {
    options: "f|force a|all v|volumes H|host= context= env-file<",
    opaque: true,
  };
  const each: Program = { ...plain, each: 0 };
  const containers: Programs = {
    "exec run": inContainer,
    cp: { recursive: true, does: synchronise },
    "rm|remove stop kill restart": each,
  };
  return withSubcommands(plain, "push pull", {
    ...containers,
    rmi: each,
    "save load secret": { ...plain, does: guess },
    container: { ...plain, optional: true, subcommands: containers },
    image: { ...withSubcommands(plain, "push pull", { "rmi|rm|remove": each }), optional: true },
    "volume network system": withSubcommands(plain, "prune", { "rm|remove": each }),
    compose: {
      options: "f|file< env-file< p|project-name= profile=",
      opaque: true,
      subcommands: { "exec run": inContainer, down: { options: "v|volumes" } },
    },
  });
}

function storage(): Programs {
  const options = "r|R|recursive exclude= include= dry-run|dryrun";
  const bucket: Programs = {
    cp: { options, dryRun: "dry-run", does: synchronise },
    "sync|rsync|copy": { options, dryRun: "dry-run", recursive: true, does: synchronise },
  };
  return {
    aws: {
      options: "profile= region=",
      opaque: true,
      subcommands: { s3: { opaque: true, subcommands: bucket } },
    },
    "gsutil rclone": { opaque: true, subcommands: bucket },
  };
}
