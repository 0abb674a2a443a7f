-- forereview for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

local function ask_reason(_, params)
  -- Neovim runs this in a coroutine. Scheduling lets it yield first, whether or not vim.ui.input blocks.
  local request_coroutine = coroutine.running()
  vim.schedule(function()
    vim.ui.input({ prompt = params.prompt .. " " }, function(reason)
      coroutine.resume(request_coroutine, reason or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

vim.lsp.config("forereview", {
  cmd = { "forereview-lsp" },
  root_markers = { ".git" },
  workspace_required = true,
  init_options = { reviewOnSave = true, askReason = true },
  handlers = { ["forereview/askReason"] = ask_reason },
})
vim.lsp.enable("forereview")

-- vim.lsp.enable skips files that have no filetype, and key files are among them.
vim.api.nvim_create_autocmd("BufWinEnter", {
  group = vim.api.nvim_create_augroup("forereview", {}),
  callback = function(event)
    local is_untyped_file = event.file ~= "" and vim.bo[event.buf].buftype == "" and vim.bo[event.buf].filetype == ""
    local is_enabled = not vim.lsp.is_enabled or vim.lsp.is_enabled("forereview")
    local root = is_untyped_file and is_enabled and vim.fs.root(event.buf, ".git")
    if root then
      vim.lsp.start(vim.tbl_extend("force", vim.lsp.config.forereview, { root_dir = root }), { bufnr = event.buf })
    end
  end,
})

local function create_command(name, command, title)
  vim.api.nvim_create_user_command(name, function()
    local client = vim.lsp.get_clients({ name = "forereview", bufnr = 0 })[1]
    if not client then
      return vim.notify("forereview is not attached to this buffer.", vim.log.levels.WARN)
    end
    client:exec_cmd({ title = title, command = command, arguments = { vim.uri_from_bufnr(0) } })
  end, { desc = title })
end

create_command("ForereviewFile", "forereview.reviewFile", "Review this file")
create_command("ForereviewStaged", "forereview.reviewStaged", "Review the staged change")
