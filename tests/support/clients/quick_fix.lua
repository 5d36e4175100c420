-- In Neovim: waits for the open file's one diagnostic, takes the first code action, waits for the
-- diagnostic to go, and saves.
local function await(count)
  local function arrived() return #vim.diagnostic.get(0) == count end
  assert(vim.wait(30000, arrived), vim.inspect(vim.diagnostic.get(0)))
end

vim.lsp.buf_attach_client(0, vim.lsp.start_client({ cmd = { vim.env.SERVER, "lsp" } }))
await(1)
local fault = vim.diagnostic.get(0)[1]
assert(fault.code == "wait/read-before-load", vim.inspect(fault))

vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.lsp.buf.code_action()
await(0)
vim.cmd("wq")
