import { act, listenForKeys } from "./common.js";
import * as names from "./names.js";

listenForKeys(names.actionFor);
act(names.open);
