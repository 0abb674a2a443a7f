-- Runs one scenario of user input for test_neovim.py, and writes its observations to standard output as JSON.

local observed = { prompts = {}, diagnostics = {} }

local function wait_until(description, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. description .. ": " .. vim.inspect(vim.diagnostic.get()))
end

local function get_open_findings()
  return vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
end

local function wait_for_findings(count)
  wait_until(count .. " findings", function()
    return #get_open_findings() == count
  end)
end

local function select_code_action(title, text)
  assert(vim.fn.search(text, "cw") > 0, text)
  local chosen = false
  vim.ui.select = function(items, _, on_choice)
    for _, item in ipairs(items) do
      if vim.startswith(item.action.title, title) then
        chosen = true
        return on_choice(item)
      end
    end
  end
  vim.lsp.buf.code_action()
  wait_until(title, function()
    return chosen
  end)
end

local function set_input_response(reason)
  vim.ui.input = function(options, on_confirm)
    table.insert(observed.prompts, options.prompt)
    on_confirm(reason)
  end
end

local function record_diagnostics()
  for _, diagnostic in ipairs(get_open_findings()) do
    local lines = vim.api.nvim_buf_get_text(0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {})
    table.insert(observed.diagnostics, { source = diagnostic.source, text = vim.trim(table.concat(lines, "\n")) })
  end
end

local function count_completed_requests(method)
  local finished = { count = 0 }
  vim.api.nvim_create_autocmd("LspRequest", {
    callback = function(event)
      if event.data.request.method == method and event.data.request.type == "complete" then
        finished.count = finished.count + 1
      end
    end,
  })
  return finished
end

local scenarios = {}

function scenarios.fix_and_dismiss(edited)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.fn.readfile(edited))
  vim.cmd.write()
  wait_for_findings(2)
  record_diagnostics()

  select_code_action("Accept suggested fix", "len(values)")
  wait_until("the fix", function()
    return vim.bo.modified
  end)
  set_input_response("Callers never pass an empty list")
  select_code_action("Dismiss as false positive", "max(values)")
  wait_for_findings(0)

  local reviewed = false
  vim.api.nvim_create_autocmd("LspProgress", {
    pattern = "end",
    callback = function()
      reviewed = true
    end,
  })
  vim.cmd.write()
  wait_until("the review of the fix", function()
    return reviewed
  end)
end

function scenarios.command(name)
  vim.cmd(name)
  wait_for_findings(2)
  record_diagnostics()
end

function scenarios.open(name)
  vim.cmd.edit(name)
  wait_for_findings(1)
  record_diagnostics()
  observed.servers = #vim.lsp.get_clients()
end

function scenarios.cancel()
  vim.cmd.write()
  wait_for_findings(2)
  local commands = count_completed_requests("workspace/executeCommand")
  set_input_response(nil)
  select_code_action("Dismiss as false positive", "max(values)")
  wait_until("the cancelled dismissal", function()
    return commands.count == 1
  end)
  record_diagnostics()
end

vim.cmd.edit("stats.py")
wait_until("the server", function()
  return #vim.lsp.get_clients({ name = "forereview", bufnr = 0 }) == 1
end)
scenarios[arg[1]](arg[2])
io.stdout:write(vim.json.encode(observed))
vim.cmd("qall!")
