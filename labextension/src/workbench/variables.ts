import type { NotebookPanel } from '@jupyterlab/notebook';

import type { Attachment } from '../api/generated';

/** One expression, so that it leaves no name behind. It says what each is, never what it holds. */
const SUMMARIES = `print(__import__("json").dumps([
  f"{name}: {type(value).__name__}"
  + (f" {value.shape}" if isinstance(getattr(value, "shape", None), tuple)
     else f" of {len(value)}" if type(value) in (list, dict, set, tuple, str)
     else f" = {value}" if isinstance(value, (int, float)) else "")
  + (f"\\n{dict(list(zip(map(str, value.columns), map(str, value.dtypes)))[:60])}"
     if type(value).__name__ == "DataFrame" else "")
  for name, value in list(globals().items())[-300:]
  if name[0] != "_" and name not in ("In", "Out") and not callable(value)
  and type(value).__name__ != "module"
]))`;

/** Those of an idle Python kernel. A busy one is left alone. */
export async function variablesOf(
  panel: NotebookPanel | null,
  path: string,
): Promise<Attachment[]> {
  const kernel = panel?.sessionContext.session?.kernel;
  if (kernel?.status !== 'idle' || (await kernel.info).language_info.name !== 'python') {
    return [];
  }
  let printed = '';
  const request = kernel.requestExecute({
    code: SUMMARIES,
    store_history: false,
    stop_on_error: false,
  });
  request.onIOPub = ({ content }) => {
    printed +=
      'name' in content && content.name === 'stdout' && 'text' in content ? content.text : '';
  };
  try {
    await request.done;
    return (JSON.parse(printed) as string[]).map(text => ({
      kind: 'variable',
      path,
      cell: null,
      text,
    }));
  } catch {
    return [];
  }
}
