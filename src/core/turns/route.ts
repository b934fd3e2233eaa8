import type { Fact } from '../../journal/facts.js';
import { applyToOpenTurn } from './activity.js';
import { clientDecided, clientStopped, codexExited, settleAll } from './ending.js';
import { clientReplied } from './holds.js';
import { applyLogged } from './logged.js';
import { toolsChanged } from './missing-tools.js';
import { outputCame } from './progress.js';
import { frameCame } from './requests.js';
import { rescueActed, rulesChanged } from './rescues.js';
import { changeOpenTurns, type Run } from './run.js';
import { inputAnswered, inputSent, turnStarted } from './starting.js';
import { processExited, startupAnswered, startupBegan, startupErrorLogged } from './startup.js';
import { followUpHeld, followUpQueued } from './steers.js';
import { clientGaveResult } from './warnings.js';

/** Hands each type of fact to its rule. */
export function route(run: Run, fact: Fact): void {
  const { state } = run;
  switch (fact.type) {
    case 'journal':
    case 'disabled':
    case 'heartbeat':
      return;
    case 'rate_limit':
      run.events.push({ type: 'rate_limit', limit: fact, at: state.mono, time: fact.wall });
      return;
    case 'codex':
      state.codexVersion = fact.version;
      return changeOpenTurns(run, (turn) => (turn.codexVersion = fact.version));
    case 'log':
      state.logAvailable = true;
      return changeOpenTurns(run, (turn) => (turn.logAvailable = true));
    case 'frames':
      state.framesVisible = true;
      return;
    case 'frame':
      return frameCame(run, fact);
    case 'prompt':
      state.promptMessages = fact.messages;
      state.promptIsTask = fact.task;
      return;
    case 'startup':
      state.nanoclaw ||= fact.nanoclaw === true;
      startupBegan(run, fact);
      return;
    case 'startup_done':
      return startupAnswered(run, fact);
    case 'startup_error':
      return startupErrorLogged(run, fact);
    case 'mcp_server':
    case 'code_mode_unavailable':
      return toolsChanged(run, fact);
    case 'follow_up':
      return followUpQueued(run, fact);
    case 'follow_up_held':
      return followUpHeld(run, fact);
    case 'input':
      return inputSent(run, fact);
    case 'input_accepted':
    case 'input_rejected':
      return inputAnswered(run, fact);
    case 'turn_started':
      return turnStarted(run, fact);
    case 'progress':
      return outputCame(run, fact);
    case 'rescue_rules':
      return rulesChanged(run, fact);
    case 'rescued':
      return rescueActed(run, fact);
    case 'client_replied':
      return clientReplied(run, fact.request);
    case 'client_result':
      return clientGaveResult(run);
    case 'verdict':
      return clientDecided(run, fact);
    case 'stop':
      return clientStopped(run);
    case 'exit':
      return processExited(run, fact);
    case 'closed':
      state.closed = true;
      codexExited(run);
      return settleAll(run);
    case 'warmup':
    case 'request_left':
    case 'request_withdrawn':
    case 'request':
    case 'acknowledged':
    case 'response':
    case 'request_failed':
    case 'retry_logged':
    case 'tool_called':
    case 'tool_returned':
      return applyLogged(run, fact);
    default:
      return applyToOpenTurn(run, fact);
  }
}
