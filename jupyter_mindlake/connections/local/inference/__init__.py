"""Running a checkpoint: conversion, the network, its two backends, and decoding."""
