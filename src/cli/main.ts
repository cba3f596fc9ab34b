#!/usr/bin/env node
import { Command } from "commander";

new Command("runbook").version(VERSION).parse();
