import type * as PiModule from "@earendil-works/pi-coding-agent";

/** The running Pi's own exports. The entry file imports them, since only Pi can resolve its package. */
export type Host = typeof PiModule;
